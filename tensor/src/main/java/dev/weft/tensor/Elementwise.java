package dev.weft.tensor;

import dev.weft.DType;
import dev.weft.Fn;
import dev.weft.Fn2;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.nn.Activations;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.UserFunctions;

/**
 * The element-wise functions that are not methods of {@link Tensor}. All are lazy, and broadcast
 * their operands. {@link Tensor#scalar} makes an operand of a number.
 *
 * <p>As in NumPy, a function whose results are not whole turns integers into the narrowest float
 * that holds them: f16 for 8 bits, f32 for 16 and f64 for more.
 */
public final class Elementwise {
  private Elementwise() {}

  /** -1, 0 or 1, or a complex number over its magnitude. */
  public static Tensor sign(Tensor x) {
    return x.apply(UnaryOp.SIGN);
  }

  /** The nearest whole number, with ties to the even one. */
  public static Tensor round(Tensor x) {
    return x.apply(UnaryOp.ROUND);
  }

  /** The greatest whole number that is not greater. */
  public static Tensor floor(Tensor x) {
    return x.apply(UnaryOp.FLOOR);
  }

  /** The least whole number that is not less. */
  public static Tensor ceil(Tensor x) {
    return x.apply(UnaryOp.CEIL);
  }

  /** The whole part. */
  public static Tensor truncate(Tensor x) {
    return x.apply(UnaryOp.TRUNCATE);
  }

  /** Whether it is NaN, or has a part that is. */
  public static Tensor isNaN(Tensor x) {
    return x.apply(UnaryOp.IS_NAN);
  }

  /** Whether it is infinite, or has a part that is. */
  public static Tensor isInfinite(Tensor x) {
    return x.apply(UnaryOp.IS_INFINITE);
  }

  /** Whether it is neither infinite nor NaN. */
  public static Tensor isFinite(Tensor x) {
    return x.apply(UnaryOp.IS_FINITE);
  }

  /** The real part. */
  public static Tensor real(Tensor x) {
    return x.apply(UnaryOp.REAL);
  }

  /** The imaginary part. */
  public static Tensor imaginary(Tensor x) {
    return x.apply(UnaryOp.IMAGINARY);
  }

  /** The complex conjugate. */
  public static Tensor conjugate(Tensor x) {
    return x.apply(UnaryOp.CONJUGATE);
  }

  /** The argument of a complex number, from -pi to pi. */
  public static Tensor angle(Tensor x) {
    return x.apply(UnaryOp.ANGLE);
  }

  /** One over the square root. */
  public static Tensor rsqrt(Tensor x) {
    return x.apply(UnaryOp.RSQRT);
  }

  /** The cube root of a real number. */
  public static Tensor cbrt(Tensor x) {
    return x.apply(UnaryOp.CBRT);
  }

  /** Two to the power. */
  public static Tensor exp2(Tensor x) {
    return x.apply(UnaryOp.EXP2);
  }

  /** {@code exp(x) - 1}, without its loss of precision near 0. */
  public static Tensor expm1(Tensor x) {
    return x.apply(UnaryOp.EXPM1);
  }

  /** The logarithm to base 2. */
  public static Tensor log2(Tensor x) {
    return x.apply(UnaryOp.LOG2);
  }

  /** The logarithm to base 10. */
  public static Tensor log10(Tensor x) {
    return x.apply(UnaryOp.LOG10);
  }

  /** {@code log(1 + x)}, without its loss of precision near 0. */
  public static Tensor log1p(Tensor x) {
    return x.apply(UnaryOp.LOG1P);
  }

  /** {@code 1 / (1 + exp(-x))}. */
  public static Tensor sigmoid(Tensor x) {
    return x.apply(UnaryOp.SIGMOID);
  }

  /** {@code x * sigmoid(x)} of a real number. Floats of 16 bits are computed in f32. */
  public static Tensor silu(Tensor x) {
    return new Tensor(Activations.silu(x.value));
  }

  /** {@code x * (1 + erf(x / sqrt(2))) / 2}. Floats of 16 bits are computed in f32. */
  public static Tensor gelu(Tensor x) {
    return new Tensor(Activations.gelu(x.value));
  }

  /** Like {@link #gelu}, with {@code tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))} for the erf. */
  public static Tensor geluTanh(Tensor x) {
    return new Tensor(Activations.geluTanh(x.value));
  }

  /** The sine. */
  public static Tensor sin(Tensor x) {
    return x.apply(UnaryOp.SIN);
  }

  /** The inverse sine. */
  public static Tensor asin(Tensor x) {
    return x.apply(UnaryOp.ASIN);
  }

  /** The hyperbolic sine. */
  public static Tensor sinh(Tensor x) {
    return x.apply(UnaryOp.SINH);
  }

  /** The inverse hyperbolic sine. */
  public static Tensor asinh(Tensor x) {
    return x.apply(UnaryOp.ASINH);
  }

  /** The cosine. */
  public static Tensor cos(Tensor x) {
    return x.apply(UnaryOp.COS);
  }

  /** The inverse cosine. */
  public static Tensor acos(Tensor x) {
    return x.apply(UnaryOp.ACOS);
  }

  /** The hyperbolic cosine. */
  public static Tensor cosh(Tensor x) {
    return x.apply(UnaryOp.COSH);
  }

  /** The inverse hyperbolic cosine. */
  public static Tensor acosh(Tensor x) {
    return x.apply(UnaryOp.ACOSH);
  }

  /** The tangent. */
  public static Tensor tan(Tensor x) {
    return x.apply(UnaryOp.TAN);
  }

  /** The inverse tangent. */
  public static Tensor atan(Tensor x) {
    return x.apply(UnaryOp.ATAN);
  }

  /** The hyperbolic tangent. */
  public static Tensor tanh(Tensor x) {
    return x.apply(UnaryOp.TANH);
  }

  /** The inverse hyperbolic tangent. */
  public static Tensor atanh(Tensor x) {
    return x.apply(UnaryOp.ATANH);
  }

  /** The error function of a real number. */
  public static Tensor erf(Tensor x) {
    return x.apply(UnaryOp.ERF);
  }

  /** {@code 1 - erf(x)}, without its loss of precision for large numbers. */
  public static Tensor erfc(Tensor x) {
    return x.apply(UnaryOp.ERFC);
  }

  /** The gamma function of a real number. */
  public static Tensor gamma(Tensor x) {
    return x.apply(UnaryOp.GAMMA);
  }

  /** The logarithm of the magnitude of the gamma function. */
  public static Tensor logGamma(Tensor x) {
    return x.apply(UnaryOp.LOG_GAMMA);
  }

  /** The quotient, rounded down. An integer over zero gives 0. */
  public static Tensor floorDivide(Tensor a, Tensor b) {
    return a.apply(BinaryOp.FLOOR_DIVIDE, b);
  }

  /**
   * The remainder with the sign of {@code b}, as {@code Math.floorMod}. An integer over zero gives
   * 0.
   */
  public static Tensor mod(Tensor a, Tensor b) {
    return a.apply(BinaryOp.MOD, b);
  }

  /** The remainder with the sign of {@code a}, as {@code %}. An integer over zero gives 0. */
  public static Tensor remainder(Tensor a, Tensor b) {
    return a.apply(BinaryOp.REMAINDER, b);
  }

  /** {@code a << b}. A count outside the width of the type shifts all bits out. */
  public static Tensor shiftLeft(Tensor a, Tensor b) {
    return a.apply(BinaryOp.SHIFT_LEFT, b);
  }

  /** {@code a >> b}, or {@code >>>} if unsigned. A count outside the width shifts all bits out. */
  public static Tensor shiftRight(Tensor a, Tensor b) {
    return a.apply(BinaryOp.SHIFT_RIGHT, b);
  }

  /** The angle of the point whose y is {@code a} and whose x is {@code b}. */
  public static Tensor atan2(Tensor a, Tensor b) {
    return a.apply(BinaryOp.ATAN2, b);
  }

  /** {@code sqrt(a * a + b * b)}, without overflow on the way. */
  public static Tensor hypot(Tensor a, Tensor b) {
    return a.apply(BinaryOp.HYPOT, b);
  }

  /** The magnitude of {@code a} with the sign of {@code b}. */
  public static Tensor copySign(Tensor a, Tensor b) {
    return a.apply(BinaryOp.COPY_SIGN, b);
  }

  /** The complex number {@code a + bi}. */
  public static Tensor complex(Tensor a, Tensor b) {
    return a.apply(BinaryOp.COMPLEX, b);
  }

  /** {@code gamma(x + 1)}. */
  public static Tensor factorial(Tensor x) {
    return new Tensor(ElementwiseOps.factorial(x.value));
  }

  /** The {@code n}-th root. */
  public static Tensor root(Tensor x, Tensor n) {
    return new Tensor(ElementwiseOps.root(x.value, n.value));
  }

  /** The nearest value from {@code low} to {@code high}. */
  public static Tensor clamp(Tensor x, Tensor low, Tensor high) {
    return new Tensor(ElementwiseOps.clamp(x.value, low.value, high.value));
  }

  /** The nearest value from {@code low} to {@code high}. */
  public static Tensor clamp(Tensor x, Number low, Number high) {
    return new Tensor(ElementwiseOps.clamp(x.value, low, high));
  }

  /** The elements, with a value in place of each NaN. */
  public static Tensor replaceNaN(Tensor x, Number value) {
    return new Tensor(ElementwiseOps.replaceNaN(x.value, value));
  }

  /** {@code a} where the condition is not zero, and {@code b} elsewhere. Both are computed. */
  public static Tensor where(Tensor condition, Tensor a, Tensor b) {
    return new Tensor(ElementwiseOps.where(condition.value, a.value, b.value));
  }

  /** {@code a} where the condition is not zero, and elsewhere {@code a.scalar(b)}. */
  public static Tensor where(Tensor condition, Tensor a, Number b) {
    try (Tensor other = a.scalar(b)) {
      return where(condition, a, other);
    }
  }

  /** {@code b.scalar(a)} where the condition is not zero, and elsewhere {@code b}. */
  public static Tensor where(Tensor condition, Number a, Tensor b) {
    try (Tensor chosen = b.scalar(a)) {
      return where(condition, chosen, b);
    }
  }

  /** One of two numbers, as i64 if both are of Java's integer types, and else as f64. */
  public static Tensor where(Tensor condition, Number a, Number b) {
    try (Tensor whole = Tensors.zeros(condition.device(), ScalarType.I64);
        Tensor chosen = whole.scalar(a)) {
      return where(condition, chosen, b);
    }
  }

  /**
   * A function of each element, compiled into the same kernel as the operations around it. It is a
   * kernel's code that must have no effects, and runs any number of times when the result is
   * evaluated. Arrays and fields that it captures are read only then. Under a tape, a function that
   * gives floats runs at once, and is differentiated like any kernel.
   *
   * @param argument the type that the elements are cast to first
   * @throws IllegalArgumentException if that could round the tensor's floats. An integer that it
   *     does not hold is a kernel's fault
   */
  public static <A, R> Tensor map(Tensor x, DType<A> argument, DType<R> result, Fn<A, R> function) {
    return Tensor.calling(UserFunctions.map(x.value, argument, result, function));
  }

  /** Like {@link #map}, for pairs of elements. */
  public static <A, R> Tensor combine(
      Tensor a, Tensor b, DType<A> argument, DType<R> result, Fn2<A, A, R> function) {
    return Tensor.calling(UserFunctions.combine(a.value, b.value, argument, result, function));
  }
}
