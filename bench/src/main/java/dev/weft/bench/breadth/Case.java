package dev.weft.bench.breadth;

import dev.weft.tensor.Tensor;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A call with its drawn inputs.
 *
 * @param name that of its line in the table, then "/" and a family's member, then "#" and the draw
 * @param prepare does what is not timed, and gives the call
 */
record Case(
    String name,
    List<Operand> operands,
    int axis,
    int k,
    Sample.Match match,
    Function<Operands, Supplier<Tensor>> prepare) {
  /** All that the peers are told. */
  String request() {
    String recipes = operands.stream().map(Operand::recipe).collect(Collectors.joining(";"));
    return name + ";" + axis + ";" + k + ";" + recipes;
  }

  String size() {
    String others =
        operands.stream().skip(1).map(each -> ", " + each.extents()).collect(Collectors.joining());
    return operands.getFirst() + others + "; axis " + axis + ", k " + k;
  }

  /** The relative difference that rounding explains, in the type of the first input. */
  double tolerance() {
    return switch (operands.getFirst().type()) {
      case BF16 -> 5e-2;
      case F16 -> 1e-2;
      case F32 -> 1e-3;
      default -> 1e-6;
    };
  }
}
