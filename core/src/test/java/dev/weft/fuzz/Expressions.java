package dev.weft.fuzz;

import dev.weft.fuzz.Context.Role;
import dev.weft.fuzz.Context.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes random expressions by filling in {@link Forms}. Each can be an operand as it stands. */
final class Expressions {
  private static final Pattern CHOICE = Pattern.compile("\\[([^\\[\\]]*\\|[^\\[\\]]*)]");
  private static final Pattern HOLE = Pattern.compile("([$@#])([a-z]+)");
  private static final List<Kind> SMALL = List.of(Kind.BYTE, Kind.SHORT, Kind.CHAR);

  private final Draft draft;
  private final Dice dice;
  private final Statements statements;

  Expressions(Draft draft, Statements statements) {
    this.draft = draft;
    this.dice = draft.dice;
    this.statements = statements;
  }

  String of(Kind kind, Context context, int depth) {
    if (depth <= 0 || dice.percent(12)) return leaf(kind, context);
    if (dice.percent(4)) return switchExpression(kind, context, depth - 1);
    if (kind == Kind.FUNCTION && dice.percent(50)) return lambda(context, depth);
    List<Draft.Helper> helpers = draft.helpers.stream().filter(h -> h.result() == kind).toList();
    if (!helpers.isEmpty() && dice.percent(8))
      return fill(dice.among(helpers).call(), context, depth - 1);
    while (true) {
      String form = dice.among(Forms.compound(kind));
      if (canFill(form, context)) return fill(form, context, depth - 1);
    }
  }

  boolean canFill(String form, Context context) {
    return HOLE.matcher(form)
        .results()
        .filter(hole -> hole.group(1).equals("@"))
        .allMatch(hole -> !places(Kind.named(hole.group(2)), context).isEmpty());
  }

  String fill(String form, Context context, int depth) {
    String chosen =
        CHOICE
            .matcher(form)
            .replaceAll(choice -> dice.among(choice.group(1).split("\\|", -1)).replace("OR", "|"));
    if (chosen.contains("`")) chosen = chosen.replace("`", draft.name(""));
    return HOLE.matcher(chosen)
        .replaceAll(hole -> Matcher.quoteReplacement(fillHole(hole, context, depth)));
  }

  private String fillHole(MatchResult hole, Context context, int depth) {
    String word = hole.group(2);
    if (word.equals("at")) return "i + " + dice.below(Port.INPUTS - Port.INDICES);
    Kind kind =
        switch (word) {
          case "numeric" -> dice.among(Kind.NUMERIC);
          case "integral" -> dice.among(Kind.INTEGRAL);
          case "small" -> dice.among(SMALL);
          default -> Kind.named(word);
        };
    return switch (hole.group(1)) {
      case "@" -> fill(dice.among(places(kind, context)), context, depth - 1);
      case "#" -> divisor(kind, context, depth);
      default -> of(kind, context, depth);
    };
  }

  private String leaf(Kind kind, Context context) {
    if (kind.isPrimitive() && dice.percent(kind == Kind.BOOLEAN ? 4 : 18))
      return EdgeValues.literal(dice, kind);
    List<Variable> variables = context.find(variable -> variable.kind() == kind);
    if (variables.isEmpty() || dice.percent(20))
      return fill(dice.among(Forms.simple(kind)), context, 0);
    // The latest variables hold the most interesting values.
    int earliest = dice.percent(50) ? variables.size() / 2 : 0;
    Variable variable = dice.among(variables.subList(earliest, variables.size()));
    if (variable.isIndexed()) return fill(element(variable), withoutArrays(context), 0);
    return variable.name();
  }

  /** Keeps indices from nesting without end. */
  private static Context withoutArrays(Context context) {
    Context plain = context.expression();
    plain.variables.removeIf(Variable::isIndexed);
    return plain;
  }

  /** Forms for everything of this kind that can be assigned. */
  private List<String> places(Kind kind, Context context) {
    List<String> places = new ArrayList<>();
    for (Variable variable : context.variables) {
      if (variable.kind() == kind && variable.role() == Role.MUTABLE) places.add(variable.name());
      if (variable.kind() == kind && variable.role() == Role.ARRAY) places.add(element(variable));
      if (variable.kind() != Kind.TALLY) continue;
      switch (kind) {
        case INT -> places.add(variable.name() + ".count");
        case LONG -> places.add(variable.name() + ".total");
        case FLOAT -> places.add(variable.name() + ".weight");
        case BYTE -> places.add(variable.name() + ".tiny");
        case PAIR -> places.add(variable.name() + ".last");
        default -> {}
      }
    }
    return places;
  }

  /** Every array has at least four elements. */
  private String element(Variable array) {
    String index =
        draft.mayFault && dice.percent(25)
            ? draft.rarely() + " ? $int : 1"
            : dice.among(
                "$int & 3",
                "$int >>> 30",
                "Math.floorMod($int, " + array.name() + ".length)",
                String.valueOf(dice.below(4)));
    return array.name() + "[" + index + "]";
  }

  private String divisor(Kind kind, Context context, int depth) {
    String suffix = kind == Kind.LONG ? "L" : "";
    if (dice.percent(30)) return "(" + dice.among("-1", "1", "2", "3", "-8", "1000") + suffix + ")";
    String value = of(kind, context, depth);
    if (!draft.mayFault || dice.percent(40))
      return "(" + value + " | " + (1 << dice.below(3)) + ")";
    return dice.percent(25) ? value : "(" + draft.rarely() + " ? 0 : " + value + " | 1)";
  }

  private String lambda(Context context, int depth) {
    if (dice.percent(20)) return "((IntUnaryOperator) " + boundMethod(context) + ")";
    Context body = context.lambda();
    String parameter = body.declare(draft.name("x"), Kind.INT, Role.FINAL).name();
    return "((IntUnaryOperator) %s -> %s %s %s)"
        .formatted(parameter, parameter, dice.among("+", "^", "*"), of(Kind.INT, body, depth - 1));
  }

  private String boundMethod(Context context) {
    List<Variable> tallies = context.lambda().find(variable -> variable.kind() == Kind.TALLY);
    return tallies.isEmpty()
        ? of(Kind.BOX, context, 0) + "::compareTo"
        : dice.among(tallies).name() + "::next";
  }

  private String switchExpression(Kind kind, Context context, int depth) {
    Switch choice = Switch.random(draft, context::expression);
    StringBuilder text = new StringBuilder("(switch (");
    text.append(fill(choice.selector(), context, depth)).append(") {\n");
    for (Switch.Arm arm : choice.arms()) {
      text.append(arm.label()).append(" -> ");
      boolean block = depth > 0 && dice.percent(20);
      text.append(
          block ? yielding(kind, arm.context(), depth) : of(kind, arm.context(), depth) + ";");
      text.append('\n');
    }
    return text.append("})").toString();
  }

  /** These statements run while the enclosing expression's operands are on the JVM's stack. */
  private String yielding(Kind kind, Context context, int depth) {
    // javac takes "yield (" for a method call if a comma follows, so the value gets a name.
    String body = statements.sequence(context, 1) + statements.declaration(kind, context, depth);
    return "{\n" + body + "yield " + context.variables.getLast().name() + ";\n}";
  }
}
