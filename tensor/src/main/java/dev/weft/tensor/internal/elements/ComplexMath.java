package dev.weft.tensor.internal.elements;

import dev.weft.Complex128;
import dev.weft.DType;

/** Complex functions for kernels, with the branch cuts of C and NumPy. */
final class ComplexMath {
  /** Whole powers up to here are products, which keeps them exact where they can be. */
  private static final int MAX_MULTIPLIED_POWER = 100;

  private static final double MAX_EXPONENT = 709;

  /** From here on, 1 is nothing beside a number's square. */
  private static final double LARGE = 0x1p30;

  private ComplexMath() {}

  static Complex128 apply(UnaryOp op, Complex128 z) {
    double x = z.re();
    double y = z.im();
    return switch (op) {
      case NEGATE -> of(-x, -y);
      case SIGN -> x == 0 && y == 0 ? of(0, 0) : direction(x, y);
      case ABS -> of(Doubles.hypot(x, y), 0);
      case REAL -> of(x, 0);
      case IMAGINARY -> of(y, 0);
      case CONJUGATE -> of(x, -y);
      case ROUND -> of(Math.rint(x), Math.rint(y));
      case IS_NAN -> of(Double.isNaN(x) || Double.isNaN(y) ? 1 : 0, 0);
      case IS_INFINITE -> of(Double.isInfinite(x) || Double.isInfinite(y) ? 1 : 0, 0);
      case IS_FINITE -> of(Double.isFinite(x) && Double.isFinite(y) ? 1 : 0, 0);
      case ANGLE -> of(Doubles.atan2(y, x), 0);
      case SQRT -> sqrt(x, y);
      case RSQRT -> reciprocal(sqrt(x, y));
      case EXP -> exp(x, y);
      case EXP2 -> exp(x * RealMath.LN_2, y * RealMath.LN_2);
      case EXPM1 -> expm1(x, y);
      case LOG -> log(x, y);
      case LOG2 -> shrink(log(x, y), RealMath.LN_2);
      case LOG10 -> shrink(log(x, y), RealMath.LN_10);
      case LOG1P -> log1p(x, y);
      case SIGMOID -> sigmoid(x, y);
      case SIN -> overI(sinh(-y, x));
      case COS -> cosh(-y, x);
      case TAN -> overI(tanh(-y, x));
      case ASIN -> asin(x, y);
      case ACOS -> acos(x, y);
      case ATAN -> overI(atanh(-y, x));
      case SINH -> sinh(x, y);
      case COSH -> cosh(x, y);
      case TANH -> tanh(x, y);
      case ASINH -> overI(asin(-y, x));
      case ACOSH -> acosh(x, y);
      case ATANH -> atanh(x, y);
      default -> throw new IllegalArgumentException("The function takes real numbers");
    };
  }

  static Complex128 pow(Complex128 base, Complex128 exponent) {
    double power = exponent.re();
    if (exponent.im() == 0
        && power == Math.rint(power)
        && Math.abs(power) <= MAX_MULTIPLIED_POWER) {
      Complex128 result = of(1, 0);
      Complex128 square = base;
      boolean first = true;
      for (int rest = (int) Math.abs(power); rest != 0; rest >>= 1) {
        if ((rest & 1) != 0) {
          result = first ? square : DType.COMPLEX128.multiply(result, square);
          first = false;
        }
        square = DType.COMPLEX128.multiply(square, square);
      }
      // The reciprocal of a power that has overflowed can be in range.
      if (power >= 0) return result;
      if (Double.isFinite(result.re()) && Double.isFinite(result.im())) return reciprocal(result);
    }
    if (base.re() == 0 && base.im() == 0) return power > 0 ? of(0, 0) : of(Double.NaN, Double.NaN);
    Complex128 product = DType.COMPLEX128.multiply(exponent, log(base.re(), base.im()));
    return exp(product.re(), product.im());
  }

  private static Complex128 of(double re, double im) {
    return new Complex128(re, im);
  }

  private static Complex128 shrink(Complex128 z, double divisor) {
    return of(z.re() / divisor, z.im() / divisor);
  }

  /** An even power of two to divide by, so that a magnitude neither overflows nor is subnormal. */
  private static double scaleFor(double x, double y) {
    double size = Math.max(Math.abs(x), Math.abs(y));
    return size > 0x1p1000 ? 4 : size < 0x1p-1000 ? 0x1p-100 : 1;
  }

  private static Complex128 direction(double x, double y) {
    if (Double.isInfinite(x) != Double.isInfinite(y))
      return Double.isInfinite(x) ? of(Math.signum(x), 0) : of(0, Math.signum(y));
    Complex128 z = shrink(of(x, y), scaleFor(x, y));
    return shrink(z, z.abs());
  }

  private static Complex128 sigmoid(double x, double y) {
    Complex128 small = x < 0 ? exp(x, y) : exp(-x, -y);
    return (x < 0 ? small : of(1, 0)).divide(small.add(of(1, 0)));
  }

  private static Complex128 overI(Complex128 z) {
    return of(z.im(), -z.re());
  }

  private static Complex128 reciprocal(Complex128 z) {
    if (Double.isInfinite(z.re()) || Double.isInfinite(z.im()))
      return of(Math.copySign(0, z.re()), Math.copySign(0, -z.im()));
    return DType.COMPLEX128.divide(of(1, 0), z);
  }

  private static Complex128 sqrt(double x, double y) {
    if (Double.isInfinite(y)) return of(Double.POSITIVE_INFINITY, y);
    double scale = scaleFor(x, y);
    double larger =
        Math.sqrt(0.5 * (Math.abs(x / scale) + Math.hypot(x / scale, y / scale)))
            * Math.sqrt(scale);
    if (larger == 0) return of(0, y);
    double smaller = Math.abs(y) / (2 * larger);
    return x >= 0 ? of(larger, Math.copySign(smaller, y)) : of(smaller, Math.copySign(larger, y));
  }

  private static Complex128 exp(double x, double y) {
    if (Double.isInfinite(x) && !Double.isFinite(y)) return x > 0 ? of(x, Double.NaN) : of(0, 0);
    return of(timesExp(Doubles.cos(y), x), y == 0 ? y : timesExp(Doubles.sin(y), x));
  }

  /** In two halves where the power overflows, since the product need not. */
  private static double timesExp(double factor, double x) {
    double power = Doubles.exp(x > MAX_EXPONENT ? 0.5 * x : x);
    return factor * power * (x > MAX_EXPONENT ? power : 1);
  }

  private static Complex128 expm1(double x, double y) {
    if (Math.abs(x) > MAX_EXPONENT) return exp(x, y).subtract(of(1, 0));
    double halfSine = Math.sin(0.5 * y);
    return of(Math.expm1(x) * Math.cos(y) - 2 * halfSine * halfSine, exp(x, y).im());
  }

  private static Complex128 log(double x, double y) {
    double scale = scaleFor(x, y);
    return of(Math.log(Math.hypot(x / scale, y / scale)) + Math.log(scale), Math.atan2(y, x));
  }

  private static Complex128 log1p(double x, double y) {
    if (!(Math.abs(x) + Math.abs(y) < 0.5)) return log(1 + x, y);
    return of(0.5 * Math.log1p(x * (2 + x) + y * y), Math.atan2(y, 1 + x));
  }

  private static Complex128 sinh(double x, double y) {
    if (Double.isInfinite(x) && !Double.isFinite(y)) return of(x, Double.NaN);
    return of(timesSinh(Math.cos(y), x), timesCosh(Math.sin(y), x));
  }

  private static Complex128 cosh(double x, double y) {
    if (Double.isInfinite(x) && !Double.isFinite(y)) return of(Math.abs(x), Double.NaN);
    return of(timesCosh(Math.cos(y), x), timesSinh(Math.sin(y), x));
  }

  // In these two, zero times anything is zero.

  private static double timesSinh(double factor, double x) {
    if (x == 0 || factor == 0) return Math.copySign(0, factor) * Math.copySign(1, x);
    return Math.abs(x) > MAX_EXPONENT
        ? timesCosh(factor * Math.signum(x), x)
        : factor * Math.sinh(x);
  }

  private static double timesCosh(double factor, double x) {
    if (factor == 0) return factor;
    return Math.abs(x) > MAX_EXPONENT ? timesExp(0.5 * factor, Math.abs(x)) : factor * Math.cosh(x);
  }

  private static Complex128 tanh(double x, double y) {
    if (Double.isInfinite(x) && !Double.isFinite(y)) return of(Math.signum(x), 0);
    if (!Double.isFinite(y)) return of(x == 0 ? x : Double.NaN, Double.NaN);
    if (y == 0) return of(Math.tanh(x), y);
    double cosine = Math.cos(y);
    double across = Math.sin(y) * cosine;
    if (Math.abs(x) > 22) return of(Math.signum(x), 4 * across * Math.exp(-2 * Math.abs(x)));
    double sinh = Math.sinh(x);
    return shrink(of(sinh * Math.cosh(x), across), sinh * sinh + cosine * cosine);
  }

  // The inverse functions are built on two square roots, which puts their cuts in the right place.

  private static Complex128 asin(double x, double y) {
    if (isLarge(x, y)) return of(Math.atan2(x, Math.abs(y)), Math.copySign(logOfTwice(x, y), y));
    if (x == 0 && Double.isNaN(y)) return of(x, y);
    Complex128 a = sqrt(1 - x, -y);
    Complex128 b = sqrt(1 + x, y);
    return of(
        Math.atan2(x, a.re() * b.re() - a.im() * b.im()),
        RealMath.asinh(a.re() * b.im() - a.im() * b.re()));
  }

  private static Complex128 acos(double x, double y) {
    if (isLarge(x, y)) return of(Math.atan2(Math.abs(y), x), -Math.copySign(logOfTwice(x, y), y));
    if (x == 0 && Double.isNaN(y)) return of(Math.PI / 2, y);
    Complex128 a = sqrt(1 - x, -y);
    Complex128 b = sqrt(1 + x, y);
    return of(2 * Math.atan2(a.re(), b.re()), RealMath.asinh(b.re() * a.im() - b.im() * a.re()));
  }

  private static boolean isLarge(double x, double y) {
    return Math.abs(x) > LARGE || Math.abs(y) > LARGE;
  }

  private static double logOfTwice(double x, double y) {
    return log(x, y).re() + RealMath.LN_2;
  }

  private static Complex128 acosh(double x, double y) {
    Complex128 angle = acos(x, y);
    return of(Math.abs(angle.im()), Math.copySign(angle.re(), y));
  }

  private static Complex128 atanh(double x, double y) {
    if (isLarge(x, y)) {
      Complex128 small = reciprocal(of(x, y));
      return of(small.re(), small.im() + (Double.isNaN(y) ? y : Math.copySign(Math.PI / 2, y)));
    }
    if (x == 0 && Double.isNaN(y)) return of(x, y);
    Complex128 a = log1p(x, y);
    Complex128 b = log1p(-x, -y);
    return of(0.5 * (a.re() - b.re()), 0.5 * (a.im() - b.im()));
  }
}
