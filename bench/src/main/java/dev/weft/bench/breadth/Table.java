package dev.weft.bench.breadth;

import dev.weft.Tape;
import dev.weft.bench.breadth.Sample.Match;
import dev.weft.tensor.Gradients;
import dev.weft.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;

/** Collects the cases of one seed. Each line has one of the same name in breadth_cases.py. */
final class Table {
  interface Inputs extends Function<Draw, List<Operand>> {}

  interface Call extends Function<Operands, Tensor> {}

  private final List<Case> cases = new ArrayList<>();
  private final long seed;
  private final long shrink;

  private Table(long seed, long shrink) {
    this.seed = seed;
    this.shrink = shrink;
  }

  /** All cases, with sizes that are divided by {@code shrink}. */
  static List<Case> draw(long seed, long shrink) {
    Table table = new Table(seed, shrink);
    ArrayCases.addTo(table);
    NetworkCases.addTo(table);
    AlgebraCases.addTo(table);
    ImageCases.addTo(table);
    SparseCases.addTo(table);
    PrimitiveCases.addTo(table);
    return table.cases;
  }

  void add(String name, Inputs inputs, Call call) {
    add(name, inputs, Match.VALUES, call);
  }

  void add(String name, Inputs inputs, Match match, Call call) {
    add(name, new Draw(seed, name, shrink), inputs, match, in -> () -> call.apply(in));
  }

  /** A call that is drawn several times. */
  void add(String name, int draws, Inputs inputs, Call call) {
    for (int i = 1; i <= draws; i++) add(name + "#" + i, inputs, call);
  }

  /** Calls that share their kernels' structure, of which each draw takes one. */
  void family(String name, int draws, Inputs inputs, Map<String, Call> members) {
    for (int i = 1; i <= draws; i++) {
      String suffix = draws == 1 ? "" : "#" + i;
      Draw draw = new Draw(seed, name + suffix, shrink);
      String member = draw.pick(List.copyOf(new TreeSet<>(members.keySet())));
      Call call = Objects.requireNonNull(members.get(member));
      add(name + "/" + member + suffix, draw, inputs, Match.VALUES, in -> () -> call.apply(in));
    }
  }

  /** A call with a set-up that is not timed. */
  void prepared(String name, Inputs inputs, Function<Operands, Supplier<Tensor>> prepare) {
    prepared(name, inputs, Match.VALUES, prepare);
  }

  void prepared(
      String name, Inputs inputs, Match match, Function<Operands, Supplier<Tensor>> prepare) {
    add(name, new Draw(seed, name, shrink), inputs, match, prepare);
  }

  /** The call, and then the gradient of the sum of its result by x. */
  void gradient(String name, Inputs inputs, Call call) {
    add(
        name + "-gradient",
        inputs,
        in -> {
          try (Tape tape = Tape.open(in.device)) {
            Gradients.watch(tape, in.x());
            Gradients.backward(tape, call.apply(in));
            return Gradients.of(tape, in.x());
          }
        });
  }

  private void add(
      String name,
      Draw draw,
      Inputs inputs,
      Match match,
      Function<Operands, Supplier<Tensor>> prepare) {
    cases.add(new Case(name, inputs.apply(draw), draw.axis, draw.k, match, prepare));
  }

  /** Evaluates the further results of a call along with the one that is checked. */
  static Tensor with(Tensor checked, Tensor other) {
    Tensor.evalAll(checked, other);
    return checked;
  }
}
