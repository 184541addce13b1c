package dev.weft.tensor.internal.reductions;

import static dev.weft.tensor.internal.elements.ElementType.F16;
import static dev.weft.tensor.internal.elements.ElementType.F32;
import static dev.weft.tensor.internal.elements.ElementType.F64;

import dev.weft.DType;
import dev.weft.KernelMath;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Accumulator;
import dev.weft.tensor.internal.kernels.Fold;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Reducer;
import dev.weft.tensor.internal.ops.ReductionRules;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import java.util.function.Supplier;

/** The arithmetic of means whose sums could overflow their type. The caller has a scope. */
public final class Means {
  private static final long EXPONENT_BITS = 0x7FFL << 52;

  /** More than a tensor has elements. */
  private static final double HEADROOM = 0x1p64;

  private Means() {}

  /** The mean in one pass, in a type that is at least as wide as the result's. */
  private static Value of(Value x, int[] axes) {
    long count = count(x, axes);
    ElementType type = x.type();
    if (type.isExact() || type == F16)
      return x.as(type.fractional().widened()).sum(axes).divide(count);
    if (type.isComplex())
      return of(x.real(), axes).apply(BinaryOp.COMPLEX, of(x.imaginary(), axes));
    // The reciprocal's error is far too small to show in a narrower result.
    if (type != F64) return x.as(F64).sum(axes).multiply(1.0 / (double) count);
    return withRule(x, axes, () -> ofDoubles(x, axes, count));
  }

  /**
   * Half the distances from the mean, since the whole can overflow. Rounding the mean adds no
   * spread to elements that are all equal.
   */
  public static Value halfCentred(Value x, int[] axes) {
    if (x.type().isComplex())
      return halfCentred(x.real(), axes).apply(BinaryOp.COMPLEX, halfCentred(x.imaginary(), axes));
    Value half = shiftedIfLong(x, axes).as(x.type().fractional().widened()).multiply(0.5);
    if (half.type() == F64)
      return half.subtract(
          Views.restored(withRule(half, axes, () -> exactIfEqual(half, axes)), x, axes));
    Value mean = of(half, axes);
    Value high = mean.cast(F32);
    Value low = Autograd.ignoring(x.device(), () -> mean.subtract(high).cast(F32));
    return half.subtract(Views.restored(high, x, axes)).subtract(Views.restored(low, x, axes));
  }

  /** For spreads: 64-bit integers less the least of them, since f64 would round it all away. */
  public static Value shiftedIfLong(Value x, int[] axes) {
    if (!x.type().isInteger() || x.type().bytes() < Long.BYTES || x.size() == 0) return x;
    return x.subtract(Views.restored(x.min(axes), x, axes)).as(ElementType.U64);
  }

  /** The sums of {@link #ofDoubles}, and the least and greatest of the numbers. */
  record Summary(double sum, double scaledSum, double least, double greatest) {
    Summary plus(Summary other) {
      return new Summary(
          sum + other.sum,
          scaledSum + other.scaledSum,
          other.least < least ? other.least : least,
          other.greatest > greatest ? other.greatest : greatest);
    }

    double mean(double count) {
      double mean = Double.isFinite(sum) ? sum / count : scaledSum / count * HEADROOM;
      // The element takes the mean's place, and the mean keeps its tangent.
      return least == greatest && Double.isFinite(mean)
          ? mean + KernelMath.detach(least - mean)
          : mean;
    }
  }

  /** The mean of f64, which is exact where the elements are all equal. */
  private static Value exactIfEqual(Value x, int[] axes) {
    double count = (double) count(x, axes);
    Summary none = new Summary(0, 0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
    return Reducer.fold(
        x,
        axes,
        F64,
        new Accumulator<>(
            (element, _) -> {
              double value = (Double) element;
              return new Summary(value, value * (1 / HEADROOM), value, value);
            },
            Fold.of(DType.of(Summary.class), none, Summary::plus),
            all -> all.mean(count)));
  }

  private static Value withRule(Value x, int[] axes, Supplier<Value> work) {
    Value mean = Autograd.ignoring(x.device(), work);
    long count = count(x, axes);
    long[] shape = x.shape();
    int[] reduced = Checks.axes(x, axes);
    Autograd.addRule(
        mean,
        rule -> rule.propagate(x, g -> ReductionRules.spread(g.divide(count), shape, reduced)));
    return mean;
  }

  /**
   * The imaginary part is a second sum of the elements, scaled down, for when the first overflows.
   */
  private static Value ofDoubles(Value x, int[] axes, long count) {
    Value sums = x.apply(BinaryOp.COMPLEX, x.multiply(1 / HEADROOM)).sum(axes);
    Value plain = sums.real();
    Value fits = plain.isFinite();
    Value mean = ElementwiseOps.where(fits, plain, sums.imaginary()).divide(count);
    return ElementwiseOps.where(fits, mean, mean.multiply(HEADROOM));
  }

  /**
   * The weights in the shape of x, as f64 or complex128 whose sums along the axes are at most 1.
   */
  public static Value shares(Value weights, Value x, int[] axes) {
    Value each = weights.as(weights.type().promote(F64), x.shape());
    // Products and sums of narrower numbers cannot leave the range of f64.
    if (x.type().real() != F64 && weights.type().real() != F64) return each;
    double fraction = 0.25 / (double) Long.highestOneBit(Math.max(1, count(x, axes)));
    return each.divide(magnitudes(each, axes)).multiply(fraction);
  }

  /**
   * For each line along the axes, a constant power of two that is more than half its greatest
   * magnitude. Dividing by it rounds nothing. The axes are kept, with length 1.
   */
  public static Value magnitudes(Value x, int[] axes) {
    ElementType real = x.type().real();
    if (x.size() == 0)
      return Views.restored(
          CreationOps.ones(x.device(), real, Reducer.shapeWithout(x, axes)), x, axes);
    return Autograd.ignoring(
        x.device(),
        () -> {
          Value greatest = Views.restored(x.abs().max(axes), x, axes);
          return UserFunctions.map(greatest, DType.F64, DType.F64, Means::powerOfTwo).as(real);
        });
  }

  private static double powerOfTwo(double size) {
    if (size == 0 || !Double.isFinite(size)) return 1;
    long bits = Double.doubleToRawLongBits(KernelMath.detach(size));
    return Math.max(Double.longBitsToDouble(bits & EXPONENT_BITS), Double.MIN_NORMAL);
  }

  public static long count(Value x, int[] axes) {
    return Extents.size(Extents.pick(x.shape(), Checks.axes(x, axes)));
  }

  public static Value mean(Value x, int... axes) {
    ElementType type = x.type().fractional();
    return Results.scoped(() -> of(x, axes).as(type));
  }
}
