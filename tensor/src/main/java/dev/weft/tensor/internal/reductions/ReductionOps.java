package dev.weft.tensor.internal.reductions;

import static dev.weft.tensor.internal.elements.ElementType.I64;
import static dev.weft.tensor.internal.elements.ElementType.U64;

import dev.weft.DType;
import dev.weft.KernelMath;
import dev.weft.Scope;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Accumulator;
import dev.weft.tensor.internal.kernels.Fold;
import dev.weft.tensor.internal.kernels.Folds;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Reducer;
import dev.weft.tensor.internal.ops.ReductionRules;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.ops.WithIndices;
import dev.weft.tensor.internal.ops.WithKeys;
import java.util.stream.IntStream;

/** The reductions that are more than one pass of the {@link Reducer}. */
public final class ReductionOps {
  /** An element as a number of which the least wins, and its position. */
  record Candidate(long rank, long position) {
    static final Fold<Candidate> BEST =
        Fold.of(
            DType.of(Candidate.class),
            new Candidate(Long.MAX_VALUE, Long.MAX_VALUE),
            Candidate::better);

    static Candidate better(Candidate a, Candidate b) {
      return a.rank < b.rank || (a.rank == b.rank && a.position < b.position) ? a : b;
    }
  }

  private static final Fold<Long> LEAST = Fold.of(DType.I64, Long.MAX_VALUE, Math::min);

  private ReductionOps() {}

  public static Value reduceSkippingNaN(Value x, Reduction reduction, int... axes) {
    if (x.type().isExact()) return x.reduce(reduction, axes);
    return Results.scoped(
        () -> {
          Value absent = x.isNaN();
          Value result = except(absent, x, reduction).reduce(reduction, axes);
          if (reduction != Reduction.MIN && reduction != Reduction.MAX) return result;
          return ElementwiseOps.where(absent.all(axes), x.scalar(Double.NaN), result);
        });
  }

  public static Value ragged(Value x, Value lengths, Reduction reduction, int axis) {
    return Results.scoped(
        () -> {
          Value kept = except(beyond(x, lengths, axis), x, reduction);
          int[] axes = {Checks.axis(x, axis)};
          return Reducer.along(Reducer.operands(reduction, kept), reduction, axes)
              .as(Folds.resultType(reduction, x.type()));
        });
  }

  public static WithIndices raggedMaxWithIndex(Value x, Value lengths, int axis) {
    Checks.require(Domain.REALS, "max", x);
    try (Value kept = Results.scoped(() -> except(beyond(x, lengths, axis), x, Reduction.MAX))) {
      return maxWithIndex(kept, axis);
    }
  }

  public static WithKeys byKey(Value keys, Value values, Reduction reduction) {
    ScanOps.requireKeys(keys, values);
    try (var _ = Scope.open()) {
      if (RunTotals.suit(values, reduction)) {
        WithKeys runs = RunTotals.of(keys, values, reduction);
        return new WithKeys(runs.keys().keep(), runs.values().keep());
      }
      Value ends = IndexOps.nonZero(ReductionOps.differsFromNext(keys));
      Value running = ScanOps.byKey(keys, values, reduction, true);
      Value totals = IndexOps.remap(running, values.rank() - 1, ends).eval();
      return new WithKeys(IndexOps.gather(keys, ends).keep(), totals.keep());
    }
  }

  public static Value argMin(Value x) {
    return Results.scoped(() -> argMin(x.flatten(), 0));
  }

  public static Value argMin(Value x, int axis) {
    return bestPosition(x, Checks.axis(x, axis), false);
  }

  public static Value argMax(Value x) {
    return Results.scoped(() -> argMax(x.flatten(), 0));
  }

  public static Value argMax(Value x, int axis) {
    return bestPosition(x, Checks.axis(x, axis), true);
  }

  public static WithIndices minWithIndex(Value x, int axis) {
    return withValues(x, argMin(x, axis), axis);
  }

  public static WithIndices maxWithIndex(Value x, int axis) {
    return withValues(x, argMax(x, axis), axis);
  }

  public static Value logSumExp(Value x, int... axes) {
    ElementType type = Checks.operandType(Domain.FLOATS, "logSumExp", x.type().fractional(), x);
    return Results.scoped(
        () -> {
          Value wide = x.as(type.widened());
          int[] reduced = IntStream.of(Checks.axes(x, axes)).sorted().toArray();
          return shiftedLogSumExp(wide, reduced).as(type);
        });
  }

  /** The slopes come from the sum, as the result can be too large to show its logarithm. */
  private static Value shiftedLogSumExp(Value x, int[] axes) {
    Value shift =
        Autograd.ignoring(
            x.device(),
            () -> {
              Value peak = Reducer.along(x, Reduction.MAX, axes);
              return Views.restored(ElementwiseOps.orZero(peak.isFinite(), peak), x, axes);
            });
    Value sum = Autograd.ignoring(x.device(), () -> x.subtract(shift).exp().sum(axes));
    Value result = sum.log().add(shift.reshape(sum.shape()));
    ReductionRules.addAlong(
        result,
        x,
        axes,
        rule -> {
          Value peak = rule.save(shift);
          Value total = rule.save(Views.restored(sum, x, axes));
          return saved -> ElementwiseOps.chainOver(saved.subtract(peak).exp(), total);
        });
    return result;
  }

  private static Value bestPosition(Value x, int axis, boolean greatest) {
    Checks.require(Domain.REALS, greatest ? "argMax" : "argMin", x);
    Checks.requireElements(x, new int[] {axis});
    ElementType type = x.type();
    long flip = greatest ? -1 : 0;
    Accumulator<?> best =
        type.bytes() <= Integer.BYTES && x.extent(axis) <= 1L << Integer.SIZE
            ? new Accumulator<>(
                (element, position) ->
                    (long) narrowRank(type, element, (int) flip) << 32 | position,
                LEAST,
                both -> both & 0xFFFF_FFFFL)
            : new Accumulator<>(
                (element, position) -> new Candidate(rank(type, element, flip), position),
                Candidate.BEST,
                Candidate::position);
    return Results.scoped(() -> Reducer.fold(x, new int[] {axis}, I64, best));
  }

  /** Like {@link #rank}, in half the bits, so that a position fits beside it. */
  private static int narrowRank(ElementType type, Object element, int flip) {
    if (type.isExact())
      return (int) type.toLong(element) ^ (type.isUnsigned() ? Integer.MIN_VALUE : 0) ^ flip;
    float value = KernelMath.detach((Float) element) + 0f;
    int bits = Float.floatToRawIntBits(value);
    return Float.isNaN(value) ? Integer.MIN_VALUE : bits ^ (bits >> 31 >>> 1) ^ flip;
  }

  private static long rank(ElementType type, Object element, long flip) {
    if (type.isExact()) return type.toLong(element) ^ (type == U64 ? Long.MIN_VALUE : 0) ^ flip;
    // Adding zero makes -0.0 equal to 0.0.
    double value = KernelMath.detach(type.toDouble(element)) + 0.0;
    long bits = Double.doubleToRawLongBits(value);
    return Double.isNaN(value) ? Long.MIN_VALUE : bits ^ (bits >> 63 >>> 1) ^ flip;
  }

  private static WithIndices withValues(Value x, Value positions, int axis) {
    Value values =
        Results.scoped(
            () -> IndexOps.takeAlongAxis(x, positions.expandDims(axis), axis).squeeze(axis));
    return new WithIndices(values, positions);
  }

  private static Value except(Value absent, Value x, Reduction reduction) {
    if (reduction == Reduction.MIN || reduction == Reduction.MAX)
      Checks.require(Domain.REALS, reduction, x);
    Value identity =
        CreationOps.constant(x.device(), x.type(), Folds.identity(reduction, x.type()));
    return ElementwiseOps.where(absent, identity, x);
  }

  private static Value beyond(Value x, Value lengths, int axis) {
    int along = Checks.axis(x, axis);
    Checks.requireIntegers("lengths", lengths);
    Value ends = lengths.broadcastTo(Extents.splice(x.shape(), along, along + 1)).expandDims(along);
    return Views.alongAxis(CreationOps.range(x.device(), x.extent(along)), along, x.rank())
        .greaterOrEqual(ends);
  }

  /** Marks the last of each run of equal elements in a vector. The caller has a scope. */
  public static Value differsFromNext(Value x) {
    Value next = ShapeOps.roll(x, -1, 0);
    Value bothNaN = x.isNaN().and(next.isNaN());
    Value last = CreationOps.range(x.device(), x.size()).equalTo(x.size() - 1);
    return x.notEqualTo(next).and(bothNaN.not()).or(last);
  }
}
