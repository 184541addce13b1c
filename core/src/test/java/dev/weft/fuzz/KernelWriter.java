package dev.weft.fuzz;

import dev.weft.fuzz.Context.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the class for one seed: its tables, its helpers, its kernel and the two ways to run it.
 */
final class KernelWriter {
  /** A generated {@link Program}, which writes {@code slots} results for each index. */
  record Source(long seed, String text, int slots, boolean cooperative) {
    String className() {
      return KernelWriter.className(seed);
    }
  }

  private final Dice dice;
  private final Draft draft;
  private final Statements statements;
  private final Context statics = new Context();

  private KernelWriter(long seed) {
    dice = new Dice(seed);
    draft = new Draft(dice, dice.percent(20));
    statements = new Statements(draft);
  }

  static Source write(long seed) {
    return new KernelWriter(seed).source(seed);
  }

  private static String className(long seed) {
    return "Seed" + Long.toUnsignedString(seed);
  }

  private Source source(long seed) {
    boolean cooperative = dice.percent(20);
    StringBuilder members = new StringBuilder();
    for (int left = dice.below(3); left > 0; left--) members.append(table());
    for (int left = dice.below(3); left > 0; left--) members.append(helper());

    Context context = statics.block();
    List<String> parameters = new ArrayList<>();
    List<String> names = new ArrayList<>();
    StringBuilder captures = new StringBuilder();
    for (Kind kind : List.of(Kind.INT, dice.among(Kind.PRIMITIVES), dice.among(Kind.PRIMITIVES))) {
      String name = context.declare(draft.name("captured"), kind, Role.FINAL).name();
      String input = Forms.simple(kind).getFirst().replace("io.", "host.");
      names.add(name);
      parameters.add(kind.javaType + " " + name);
      captures.append(
          parameters.getLast() + " = " + input.replace("$at", "" + names.size()) + ";\n");
    }
    if (cooperative) {
      context.uniform = true;
      context.uniformValues.addAll(List.of(names.getFirst(), "i / Port.BLOCK_SIZE", "1"));
      context.uniformJumps.add("return");
    } else if (dice.percent(50)) {
      context.jumps.add("return");
    }
    String body = body(context, dice.between(3, 6), dice.percent(2) ? 120 : dice.between(4, 20));

    String arguments = String.join(", ", names);
    String launch =
        cooperative
            ? "device.launch(Grid.covering(Port.INDICES, Port.BLOCK_SIZE), t -> run(io, t.index(), () -> t.barrier(), "
            : "device.forEach(Port.INDICES, i -> run(io, i, null, ";
    String text =
        """
      import static dev.weft.fuzz.Vocabulary.*;

      import dev.weft.*;
      import dev.weft.fuzz.*;
      import java.util.Objects;
      import java.util.function.IntUnaryOperator;

      public final class %1$s implements Program {
      %2$s
      static void run(Port io, int i, Runnable barrier, %3$s) {
      %4$s}

      public void call(Port host, int i) {
      %5$srun(host, i, () -> {}, %6$s);
      }

      public void launch(Device device, Port host, Port io) {
      %5$s%7$s;
      }
      }
      """
            .formatted(
                className(seed),
                members,
                String.join(", ", parameters),
                body,
                captures,
                arguments,
                launch + arguments + "))");
    return new Source(seed, indent(text), draft.slots, cooperative);
  }

  private String body(Context context, int variables, int size) {
    int inherited = context.variables.size();
    StringBuilder text = new StringBuilder();
    for (int left = variables; left > 0; left--)
      text.append(statements.declaration(Kind.any(dice), context, dice.below(2)));
    return text.append(statements.unobserved(context, size))
        .append(statements.observeFrom(inherited, context))
        .toString();
  }

  private String table() {
    Kind kind = dice.among(Kind.PRIMITIVES);
    String name = statics.declare(draft.name("TABLE"), kind, Role.TABLE).name();
    return Stream.generate(() -> EdgeValues.literal(dice, kind))
        .limit(dice.between(4, 9))
        .collect(
            Collectors.joining(
                ", ", "static final " + kind.javaType + "[] " + name + " = {", "};\n"));
  }

  private String helper() {
    // A function or a mutable object that a helper made could outlive an iteration of its caller.
    Kind result = Kind.any(dice);
    if (result == Kind.FUNCTION || result == Kind.TALLY) result = Kind.INT;
    String name = draft.name("helper");
    Context context = statics.block();
    StringBuilder signature = new StringBuilder(name + "(Port io, int i");
    StringBuilder call = new StringBuilder(name + "(io, i");
    for (int left = dice.between(1, 3); left > 0; left--) {
      Kind kind = Kind.any(dice);
      String parameter = draft.name(kind.word());
      context.declare(parameter, kind, kind == Kind.TALLY ? Role.FINAL : Role.MUTABLE);
      signature.append(", " + kind.javaType + " " + parameter);
      call.append(", $" + kind.word());
    }
    context.jumps.add("return $" + result.word());
    String text =
        "\nstatic %s %s) {\n%sreturn %s;\n}\n"
            .formatted(
                result.javaType,
                signature,
                body(context, 0, dice.between(1, 4)),
                statements.expressions.of(result, context, 2));
    draft.helpers.add(new Draft.Helper(result, call + ")"));
    return text;
  }

  private static String indent(String text) {
    StringBuilder indented = new StringBuilder();
    int depth = 0;
    for (String line : text.lines().toList()) {
      if (line.startsWith("}")) depth--;
      indented.repeat("  ", line.isEmpty() ? 0 : depth).append(line).append('\n');
      if (line.endsWith("{")) depth++;
    }
    return indented.toString();
  }
}
