package dev.weft.fuzz;

import dev.weft.fuzz.Context.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The skeleton of an exhaustive switch, for a statement or an expression. The selector is a form.
 */
record Switch(String selector, List<Arm> arms, boolean hasPatterns) {
  /** The context holds what the label binds. */
  record Arm(String label, Context context) {}

  static Switch random(Draft draft, Supplier<Context> contexts) {
    return switch (draft.dice.below(4)) {
      case 0 -> overShapes(draft, contexts);
      case 1 -> overModes(draft.dice, contexts);
      default -> overIntegers(draft.dice, contexts);
    };
  }

  /** Close keys become a {@code tableswitch}, and spread ones a {@code lookupswitch}. */
  private static Switch overIntegers(Dice dice, Supplier<Context> contexts) {
    int spread = dice.percent(60) ? 1 : 1000;
    List<Integer> keys = new ArrayList<>(List.of(-2, -1, 0, 1, 2, 3, 4));
    List<Arm> arms = new ArrayList<>();
    for (int left = dice.between(1, 3); left > 0; left--) {
      String label = "case " + keys.remove(/* index */ dice.below(keys.size())) * spread;
      if (dice.percent(40))
        label += ", " + keys.remove(/* index */ dice.below(keys.size())) * spread;
      arms.add(new Arm(label, contexts.get()));
    }
    arms.add(dice.below(arms.size() + 1), new Arm("default", contexts.get()));
    return new Switch("$[int|small] % 5" + (spread == 1 ? "" : " * " + spread), arms, false);
  }

  private static Switch overModes(Dice dice, Supplier<Context> contexts) {
    List<String> labels =
        dice.among(
            List.of(
                List.of("case MIX", "case ADD, REST", "case SHIFT"),
                List.of("case SHIFT", "default", "case REST"),
                List.of("case ADD, MIX", "default")));
    return new Switch(
        "$mode", labels.stream().map(label -> new Arm(label, contexts.get())).toList(), false);
  }

  private static Switch overShapes(Draft draft, Supplier<Context> contexts) {
    Patterns patterns = new Patterns(draft, contexts, new ArrayList<>());
    Dice dice = draft.dice;
    if (dice.percent(50)) patterns.add("Circle(double %1$s) when %1$s > 1", Kind.DOUBLE);
    if (dice.percent(50))
      patterns.add("Tagged(Mode %s, Pair(int %s, float _))", Kind.MODE, Kind.INT);
    if (dice.percent(30)) patterns.add("Rect %1$s when %1$s.width() < i", Kind.SHAPE);
    patterns.add("Rect(int %s, long %s)", Kind.INT, Kind.LONG);
    if (dice.percent(50)) {
      patterns.add("Tagged(var %s, var %s)", Kind.MODE, Kind.MAYBE);
      patterns.add("Dot _, Circle _");
    } else {
      patterns.add("Shape %s", Kind.SHAPE);
    }
    return new Switch("$shape", patterns.arms, true);
  }

  private record Patterns(Draft draft, Supplier<Context> contexts, List<Arm> arms) {
    void add(String pattern, Kind... bindings) {
      Context context = contexts.get();
      List<String> names = new ArrayList<>();
      for (Kind kind : bindings) {
        String name = draft.name(kind.word());
        names.add(name);
        // A binding of one record's type is no Shape to javac, which would reject some patterns.
        if (kind != Kind.SHAPE) context.declare(name, kind, Role.FINAL);
      }
      arms.add(new Arm("case " + pattern.formatted(names.toArray()), context));
    }
  }
}
