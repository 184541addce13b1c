package dev.weft.fuzz;

import dev.weft.fuzz.Context.Role;
import dev.weft.fuzz.Context.Variable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes random statements. A size is about the number of statements to write. Every jump is under
 * a condition, so javac finds nothing unreachable.
 */
final class Statements {
  private static final int MAX_LOOP_DEPTH = 3;

  final Expressions expressions;
  private final Draft draft;
  private final Dice dice;

  Statements(Draft draft) {
    this.draft = draft;
    this.dice = draft.dice;
    expressions = new Expressions(draft, this);
  }

  /** Statements that end by observing most of what they declared. The rest may be dead code. */
  String sequence(Context context, int size) {
    int inherited = context.variables.size();
    return unobserved(context, size) + observeFrom(inherited, context);
  }

  String unobserved(Context context, int size) {
    StringBuilder text = new StringBuilder();
    for (int left = size; left > 0; ) {
      int share = left > 1 && dice.percent(45) ? dice.between(2, Math.min(left, 12 + size / 4)) : 1;
      text.append(share == 1 ? simple(context) : compound(context, share - 1));
      if (context.uniform && dice.percent(35)) text.append("barrier.run();\n");
      left -= share;
    }
    return text.toString();
  }

  String observeFrom(int first, Context context) {
    return context.variables.stream()
        .skip(first)
        .filter(_ -> dice.percent(90))
        .map(variable -> observe(variable, context))
        .collect(Collectors.joining());
  }

  String declaration(Kind kind, Context context, int depth) {
    String value = expressions.of(kind, context, depth);
    // A mutable object cannot be carried out of the iteration that made it.
    Role role = kind == Kind.TALLY || dice.percent(15) ? Role.FINAL : Role.MUTABLE;
    String name = context.declare(draft.name(kind.word()), kind, role).name();
    return kind.javaType + " " + name + " = " + value + ";\n";
  }

  private String simple(Context context) {
    int roll = dice.below(100);
    if (roll < 15) return declaration(Kind.any(dice), context, dice.between(1, 3));
    if (roll < 20) return array(context);
    if (roll < 35 && !context.jumps.isEmpty())
      return fill("if ($boolean && $boolean) " + dice.among(context.jumps) + ";\n", context, 1);
    if (roll < 28 && !context.uniformJumps.isEmpty())
      return "if (" + uniformTest(context) + ") " + dice.among(context.uniformJumps) + ";\n";
    if (roll < 42)
      return observation(expressions.of(dice.among(Kind.PRIMITIVES), context, dice.between(1, 3)));
    if (roll < 52 && draft.mayFault)
      return "if (" + draft.rarely() + ") " + fill(dice.among(Forms.FAULTS), context, 1) + ";\n";
    return assignment(context);
  }

  private String assignment(Context context) {
    Kind kind = Kind.any(dice);
    String form = "@self = $self";
    if (Kind.NUMERIC.contains(kind) && dice.percent(50))
      form = dice.among("@self [+|-|*]= $self", "@self += $numeric", "@self[++|--]");
    else if (Kind.INTEGRAL.contains(kind) && dice.percent(30)) form = "@self ^= $integral";
    form = form.replace("self", kind.word()) + ";\n";
    if (expressions.canFill(form, context)) return fill(form, context, dice.between(1, 3));
    return dice.percent(70) ? assignment(context) : declaration(kind, context, 2);
  }

  private String array(Context context) {
    Kind kind = dice.among(Kind.PRIMITIVES);
    List<Variable> earlier = context.find(v -> v.role() == Role.ARRAY && v.kind() == kind);
    String form =
        dice.percent(40)
            ? "new " + kind.javaType + "[" + dice.between(4, 7) + "]"
            : Stream.generate(() -> "$" + kind.word())
                .limit(dice.between(4, 5))
                .collect(Collectors.joining(", ", "new " + kind.javaType + "[] {", "}"));
    if (!earlier.isEmpty() && dice.percent(60))
      form = "$boolean ? " + dice.among(earlier).name() + " : " + form;
    String value = fill(form, context, 0);
    String name = context.declare(draft.name(kind.word() + "s"), kind, Role.ARRAY).name();
    return kind.javaType + "[] " + name + " = " + value + ";\n";
  }

  private String compound(Context context, int size) {
    boolean mayLoop = context.loopDepth < MAX_LOOP_DEPTH;
    if (context.uniform && dice.percent(60))
      return mayLoop && dice.percent(60) ? uniformLoop(context, size) : uniformIf(context, size);
    int roll = dice.below(100);
    if (roll < 40 && mayLoop) return loop(context, size);
    if (roll < 65) return switchStatement(context, size);
    if (roll < 72) return labelledBlock(context, size);
    return ifChain(context, size);
  }

  private String ifChain(Context context, int size) {
    int tests = dice.between(1, Math.min(size, dice.percent(15) ? 12 : 2));
    int armSize = Math.max(1, size / (tests + 1));
    String chain =
        Stream.generate(() -> fill("if ($boolean) ", context, 2) + braces(context.block(), armSize))
            .limit(tests)
            .collect(Collectors.joining(" else "));
    return chain + (dice.percent(60) ? " else " + braces(context.block(), armSize) : "") + "\n";
  }

  private String labelledBlock(Context context, int size) {
    String label = draft.name("block");
    Context body = context.block();
    body.jumps.add("break " + label);
    return label + ": " + braces(body, size) + "\n";
  }

  private String loop(Context context, int size) {
    String label = draft.name("loop");
    String counter = draft.name("k");
    String trips = dice.percent(40) ? "" + dice.between(1, 4) : fill("($int & 3)", context, 1);
    String also = dice.percent(25) ? fill(" && $boolean", context, 2) : "";
    Context body = context.block();
    body.loopDepth++;
    body.declare(counter, Kind.INT, Role.COUNTER);
    body.jumps.addAll(List.of("break", "continue", "break " + label, "continue " + label));
    String form =
        dice.among(
            "LABEL: for (int K = 0; K < TRIPSALSO; K++) {\nBODY}\n",
            "LABEL: for (int K = TRIPS; K >= 0ALSO; K--) {\nBODY}\n",
            "int K = 0;\nLABEL: while (K++ < TRIPSALSO) {\nBODY}\n",
            "int K = 0;\nLABEL: while (true) {\nif (++K > TRIPS) break;\nBODY}\n",
            "int K = 0;\nLABEL: do {\nBODY} while (++K < TRIPSALSO);\n",
            "LABEL: for (int K : new int[] {TRIPS, i, -7}) {\nBODY}\n");
    return form.replace("K", counter)
        .replace("LABEL", label)
        .replace("TRIPS", trips)
        .replace("ALSO", also)
        .replace("BODY", sequence(body, size));
  }

  private String switchStatement(Context context, int size) {
    Switch choice = Switch.random(draft, context::block);
    boolean fallsThrough = !choice.hasPatterns() && dice.percent(70);
    StringBuilder text =
        new StringBuilder("switch (" + fill(choice.selector(), context, 1) + ") {\n");
    for (Switch.Arm arm : choice.arms()) {
      arm.context().jumps.add("break");
      text.append(arm.label())
          .append(fallsThrough ? ": " : " -> ")
          .append(braces(arm.context(), Math.max(1, size / choice.arms().size())))
          .append(fallsThrough && dice.percent(55) ? "\nbreak;\n" : "\n");
    }
    return text.append("}\n").toString();
  }

  private String uniformLoop(Context context, int size) {
    String label = draft.name("loop");
    String counter = draft.name("k");
    Context body = context.uniformBlock();
    body.loopDepth++;
    body.declare(counter, Kind.INT, Role.COUNTER);
    body.uniformValues.add(counter);
    body.uniformJumps.addAll(List.of("break " + label, "continue " + label));
    return "%1$s: for (int %2$s = 0; %2$s <= (%3$s & 3); %2$s++) %4$s\n"
        .formatted(label, counter, dice.among(context.uniformValues), braces(body, size));
  }

  private String uniformIf(Context context, int size) {
    int armSize = Math.max(1, size / 2);
    return "if (%s) %s else %s\n"
        .formatted(
            uniformTest(context),
            braces(context.uniformBlock(), armSize),
            braces(context.uniformBlock(), armSize));
  }

  private String uniformTest(Context context) {
    return "((%s + %s) & 1) == 0"
        .formatted(dice.among(context.uniformValues), dice.among(context.uniformValues));
  }

  private String braces(Context context, int size) {
    return "{\n" + sequence(context, size) + "}";
  }

  private String observe(Variable variable, Context context) {
    if (variable.isIndexed()) {
      String element = draft.name("element");
      return "for (var " + element + " : " + variable.name() + ") " + observation(element);
    }
    return Forms.observations(variable.kind()).stream()
        .map(form -> observation(fill(form.replaceAll("\\bit\\b", variable.name()), context, 0)))
        .collect(Collectors.joining());
  }

  private String observation(String value) {
    return "io.observe(i, " + draft.slots++ + ", " + value + ");\n";
  }

  private String fill(String form, Context context, int depth) {
    return expressions.fill(form, context, depth);
  }
}
