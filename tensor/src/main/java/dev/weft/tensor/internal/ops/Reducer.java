package dev.weft.tensor.internal.ops;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.COMPLEX128;
import static dev.weft.tensor.internal.elements.ElementType.COMPLEX64;

import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Accumulator;
import dev.weft.tensor.internal.kernels.Folds;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.schedule.Operation;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Reductions along axes, which are lazy. */
public final class Reducer {
  private static final int LONG_LINE = 1024;

  private Reducer() {}

  static Value reduce(Value x, Reduction reduction, int... axes) {
    int[] reduced = sorted(x, axes);
    if (reduction == Reduction.MIN || reduction == Reduction.MAX)
      Checks.requireElements(x, reduced);
    return Results.scoped(
        () ->
            along(operands(reduction, x), reduction, reduced)
                .as(Folds.resultType(reduction, x.type())));
  }

  /** Every {@link Reduction} along axes, in the type of the operands. The caller has a scope. */
  public static Value along(Value x, Reduction reduction, int[] axes) {
    Value result = fold(x, axes, x.type(), Folds.accumulator(reduction, x.type()));
    Autograd.addRule(result, rule -> ReductionRules.reduction(rule, x, reduction, axes, result));
    return result;
  }

  /** Any reduction along axes, which no tape sees. The caller has a scope. */
  public static Value fold(Value x, int[] axes, ElementType type, Accumulator<?> accumulator) {
    int[] reduced = sorted(x, axes);
    long[] shape = Extents.pick(x.sharedShape(), Extents.others(x.rank(), reduced));
    if (x.size() == 0) {
      Object ofNone = accumulator.ofNone();
      return CreationOps.constant(x.device(), type, ofNone, shape);
    }
    return Autograd.ignoring(x.device(), () -> inLines(x, reduced, type, shape, accumulator));
  }

  private static int[] sorted(Value x, int[] axes) {
    int[] sorted = Checks.axes(x, axes);
    Arrays.sort(sorted);
    return sorted;
  }

  /** Brings the axes side by side, so that the one along which memory runs is among the last. */
  private static Value inLines(
      Value x, int[] axes, ElementType type, long[] shape, Accumulator<?> accumulator) {
    int first = axes.length == 0 ? 0 : axes[0];
    Value operand = x;
    // A GPU's block has several short lines, which share what they load in either order.
    boolean isLong =
        Tuning.ROW_REDUCTION.cooperates(x.device())
            ? x.size() / Extents.size(shape) >= LONG_LINE
            : x.size() >= 4 * LONG_LINE;
    Strided layout = isLong ? x.node().layoutOfInput() : Strided.dense(x.sharedShape());
    int fastest = layout.fastestAxis();
    if (axes.length > 0
        && (axes[axes.length - 1] - first >= axes.length
            || Extents.size(x.sharedShape(), fastest + 1, x.rank()) > 1)) {
      int[] kept = Extents.others(x.rank(), axes);
      boolean last = Arrays.binarySearch(axes, fastest) >= 0;
      int[] inMemory = layout.isBroadcast() ? axes : layout.bySpacing(axes);
      operand =
          x.transpose(
              IntStream.concat(
                      IntStream.of(last ? kept : inMemory), IntStream.of(last ? inMemory : kept))
                  .toArray());
      first = last ? kept.length : 0;
    }
    Lines lines = Lines.of(operand.sharedShape(), first, first + axes.length);
    return Results.lazy(new Operation.Reduce(lines, accumulator), type, shape, operand);
  }

  public static long[] shapeWithout(Value x, int[] axes) {
    return Extents.pick(x.sharedShape(), Extents.others(x.rank(), Checks.axes(x, axes)));
  }

  /** The elements in the type that they are combined in. The caller has a scope. */
  public static Value operands(Reduction reduction, Value x) {
    if (reduction == Reduction.MIN || reduction == Reduction.MAX)
      Checks.require(Domain.REALS, reduction, x);
    ElementType result = Folds.resultType(reduction, x.type());
    // Only real floats get the primitives' wide running totals.
    ElementType working = result == COMPLEX64 ? COMPLEX128 : result.widened();
    return (reduction == Reduction.COUNT ? x.as(BOOL) : x).as(working);
  }
}
