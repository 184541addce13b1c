package dev.weft.tensor.internal.reductions;

import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.ops.ElementwiseOps.chainOver;

import dev.weft.Complex128;
import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Fn;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Accumulator;
import dev.weft.tensor.internal.kernels.Fold;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Reducer;
import dev.weft.tensor.internal.ops.ReductionRules;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;

/**
 * Sums of powers, which leave the range of their type only if the result does. Each takes f32, f64
 * or complex numbers, and gives their real type. The caller has a scope.
 */
@Unchecked
public final class Norms {
  private Norms() {}

  /** The number {@code value * scale^2}, where the scale is a power of two. */
  private record Square(double value, double scale) {
    /** For a sum of squares of f32, whose root then fits f32. */
    static Square ofNarrow(double sum) {
      double scale = sum > 0x1p100 ? 0x1p64 : sum < 0x1p-100 ? 0x1p-64 : 1;
      return new Square(sum / (scale * scale), scale);
    }
  }

  /** Blue's sums of squares of f64: the small numbers are scaled up, and the large ones down. */
  record Sums(double small, double medium, double large) {
    private static final double UP = 0x1p600;
    private static final double DOWN = 0x1p-600;

    static Sums of(double x) {
      boolean large = Math.abs(x) > 0x1p480;
      boolean small = Math.abs(x) < 0x1p-480;
      double scaled = x * (large ? DOWN : small ? UP : 1);
      double square = scaled * scaled;
      return new Sums(small ? square : 0, small || large ? 0 : square, large ? square : 0);
    }

    Sums plus(Sums other) {
      return new Sums(small + other.small, medium + other.medium, large + other.large);
    }

    private Square total() {
      if (large > 0) return new Square(large + medium * DOWN * DOWN, UP);
      return medium != 0 ? new Square(medium + small * DOWN * DOWN, 1) : new Square(small, DOWN);
    }
  }

  /** The square root of {@link #sumOfSquares}. Its slope at zero is zero. */
  public static Value euclidean(Value x, int[] axes, double divisor) {
    Scaled root = squares(x, axes, divisor, true);
    Value result = Autograd.ignoring(x.device(), () -> root.value.multiply(root.scale));
    ReductionRules.addAlong(
        result,
        x,
        axes,
        rule -> {
          Value value = rule.save(Views.restored(root.value, x, axes));
          Value scale = rule.save(Views.restored(root.scale, x, axes));
          return saved -> chainOver(saved.divide(scale), value.multiply(divisor));
        });
    return result;
  }

  /** The sum of the squared magnitudes over a divisor, in one pass. */
  public static Value sumOfSquares(Value x, int[] axes, double divisor) {
    Scaled sum = squares(x, axes, divisor, false);
    Value result =
        Autograd.ignoring(x.device(), () -> sum.value.multiply(sum.scale).multiply(sum.scale));
    ReductionRules.addAlong(result, x, axes, _ -> saved -> saved.multiply(2 / divisor));
    return result;
  }

  /** The p-norm of real numbers that are not negative, for a finite p other than zero. */
  public static Value ofPower(Value sizes, double p, int[] axes) {
    // A power of at most 1 moves no number further from 1.
    Value scale =
        Math.abs(p) <= 1
            ? sizes.scalar(1)
            : Autograd.ignoring(sizes.device(), () -> dominant(sizes, p, axes));
    Value root =
        Autograd.ignoring(sizes.device(), () -> sizes.divide(scale).pow(p).sum(axes).pow(1 / p));
    Value kept = Autograd.ignoring(sizes.device(), () -> Views.restored(root, sizes, axes));
    Value result =
        Autograd.ignoring(sizes.device(), () -> kept.multiply(scale).reshape(root.shape()));
    ReductionRules.addAlong(
        result,
        sizes,
        axes,
        rule -> {
          Value norm = rule.save(kept);
          Value unit = rule.save(scale);
          return saved -> chainOver(saved.divide(unit), norm).pow(p - 1);
        });
    return result;
  }

  /** The size whose power is the greatest, or 1 where that is zero or not finite. */
  private static Value dominant(Value sizes, double p, int[] axes) {
    Value size = Views.restored(p > 0 ? sizes.max(axes) : sizes.min(axes), sizes, axes);
    return ElementwiseOps.where(size.isFinite().and(size.greater(0)), size, size.scalar(1));
  }

  private record Scaled(Value value, Value scale) {}

  /** One reduction gives both, as the parts of a complex number. */
  private static Scaled squares(Value x, int[] axes, double divisor, boolean root) {
    ElementType type = x.type();
    ElementType pair = type.complex();
    Const<Boolean> rooted = Const.of(root);
    Fn<Square, Object> result =
        sum -> {
          double mean = sum.value / divisor;
          return pair.fromComplex(new Complex128(rooted.get() ? Math.sqrt(mean) : mean, sum.scale));
        };
    Value both =
        Reducer.fold(x, axes, pair, type.real() == F64 ? wide(type, result) : narrow(type, result));
    return new Scaled(both.real(), both.imaginary());
  }

  private static Accumulator<Sums> wide(ElementType type, Fn<Square, Object> result) {
    return new Accumulator<>(
        (element, _) -> {
          Sums real = Sums.of(type.toComplex(element).re());
          return type.isComplex() ? real.plus(Sums.of(type.toComplex(element).im())) : real;
        },
        Fold.of(DType.of(Sums.class), new Sums(0, 0, 0), Sums::plus),
        sums -> result.apply(sums.total()));
  }

  private static Accumulator<Double> narrow(ElementType type, Fn<Square, Object> result) {
    return new Accumulator<>(
        (element, _) -> {
          double re = type.toComplex(element).re();
          double im = type.toComplex(element).im();
          return type.isComplex() ? re * re + im * im : re * re;
        },
        Fold.of(DType.F64, 0.0, (a, b) -> a + b),
        sum -> result.apply(Square.ofNarrow(sum)));
  }
}
