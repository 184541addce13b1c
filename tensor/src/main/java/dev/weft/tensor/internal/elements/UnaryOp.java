package dev.weft.tensor.internal.elements;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.F64;

import dev.weft.KernelMath;

/** The functions of one element. {@link #apply} runs in kernels. */
public enum UnaryOp {
  NEGATE(Domain.NUMBERS),
  SIGN(Domain.NUMBERS),
  ABS(Domain.ANY),
  REAL(Domain.ANY),
  IMAGINARY(Domain.ANY),
  CONJUGATE(Domain.ANY),
  ROUND(Domain.ANY),
  IS_NAN(Domain.ANY),
  IS_INFINITE(Domain.ANY),
  IS_FINITE(Domain.ANY),
  FLOOR(Domain.REALS),
  CEIL(Domain.REALS),
  TRUNCATE(Domain.REALS),
  NOT(Domain.BITS),
  ANGLE(Domain.INEXACT),
  SQRT(Domain.INEXACT),
  RSQRT(Domain.INEXACT),
  EXP(Domain.INEXACT),
  EXP2(Domain.INEXACT),
  EXPM1(Domain.INEXACT),
  LOG(Domain.INEXACT),
  LOG2(Domain.INEXACT),
  LOG10(Domain.INEXACT),
  LOG1P(Domain.INEXACT),
  SIGMOID(Domain.INEXACT),
  SIN(Domain.INEXACT),
  COS(Domain.INEXACT),
  TAN(Domain.INEXACT),
  ASIN(Domain.INEXACT),
  ACOS(Domain.INEXACT),
  ATAN(Domain.INEXACT),
  SINH(Domain.INEXACT),
  COSH(Domain.INEXACT),
  TANH(Domain.INEXACT),
  ASINH(Domain.INEXACT),
  ACOSH(Domain.INEXACT),
  ATANH(Domain.INEXACT),
  CBRT(Domain.FLOATS),
  ERF(Domain.FLOATS),
  ERFC(Domain.FLOATS),
  GAMMA(Domain.FLOATS),
  LOG_GAMMA(Domain.FLOATS),
  /** The slope of {@link #LOG_GAMMA}. */
  DIGAMMA(Domain.FLOATS);

  private final Domain domain;

  UnaryOp(Domain domain) {
    this.domain = domain;
  }

  public ElementType resultType(ElementType type) {
    if (this == IS_NAN || this == IS_INFINITE || this == IS_FINITE) return BOOL;
    return this == ABS || this == REAL || this == IMAGINARY || this == ANGLE ? type.real() : type;
  }

  /** The types that it takes. */
  public Domain domain() {
    return domain;
  }

  public Object apply(ElementType type, Object x) {
    ElementType result = resultType(type);
    if (type.isExact()) return result.fromLong(exact(type, type.toLong(x)));
    if (type.isComplex()) return result.fromComplex(ComplexMath.apply(this, type.toComplex(x)));
    if (this == SIGMOID && type != F64) return type.fromDouble(RealMath.singleSigmoid((Float) x));
    if (this == ERFC && type != F64) return type.fromDouble(RealMath.singleErfc(type.toDouble(x)));
    if (this == ERF && type.widened() != type) return type.fromDouble(RealMath.halfErf((Float) x));
    if (type == F64 && Doubles.has(this)) return Doubles.apply(this, (Double) x);
    // A function of a widened float that is narrowed at once is computed in single precision.
    return result.fromDouble(real(type.toDouble(x)));
  }

  private long exact(ElementType type, long x) {
    return switch (this) {
      case NEGATE -> -x;
      case SIGN -> x == 0 ? 0 : x > 0 || type.isUnsigned() ? 1 : -1;
      case ABS -> type.isUnsigned() ? x : Math.abs(x);
      case NOT -> type == BOOL ? x ^ 1 : ~x;
      case IMAGINARY, IS_NAN, IS_INFINITE -> 0;
      case IS_FINITE -> 1;
      default -> x;
    };
  }

  private double real(double x) {
    return switch (this) {
      case NEGATE -> -x;
      case SIGN -> x > 0 ? 1 : x < 0 ? -1 : KernelMath.detach(x) + 0.0;
      case ABS -> Math.abs(x);
      case REAL, CONJUGATE, NOT -> x;
      case IMAGINARY -> 0;
      case ROUND -> Math.rint(x);
      case IS_NAN -> Double.isNaN(x) ? 1 : 0;
      case IS_INFINITE -> Double.isInfinite(x) ? 1 : 0;
      case IS_FINITE -> Double.isFinite(x) ? 1 : 0;
      case FLOOR -> Math.floor(x);
      case CEIL -> Math.ceil(x);
      case TRUNCATE -> x < 0 ? Math.ceil(x) : Math.floor(x);
      case ANGLE -> Math.atan2(0, x);
      case SQRT -> Math.sqrt(x);
      case RSQRT -> KernelMath.rsqrt(x);
      case EXP -> Math.exp(x);
      case EXP2 -> Math.pow(2, x);
      case EXPM1 -> Math.expm1(x);
      case LOG -> Math.log(x);
      case LOG2 -> RealMath.log2(x);
      case LOG10 -> Math.log10(x);
      case LOG1P -> Math.log1p(x);
      case SIGMOID -> RealMath.sigmoid(x);
      case SIN -> Math.sin(x);
      case COS -> Math.cos(x);
      case TAN -> Math.tan(x);
      case ASIN -> Math.asin(x);
      case ACOS -> Math.acos(x);
      case ATAN -> Math.atan(x);
      case SINH -> Math.sinh(x);
      case COSH -> Math.cosh(x);
      case TANH -> Math.tanh(x);
      case ASINH -> RealMath.asinh(x);
      case ACOSH -> RealMath.acosh(x);
      case ATANH -> RealMath.atanh(x);
      case CBRT -> Math.cbrt(x);
      case ERF -> KernelMath.erf(x);
      case ERFC -> RealMath.erfc(x);
      case GAMMA -> RealMath.gamma(x);
      case LOG_GAMMA -> RealMath.logGamma(x);
      case DIGAMMA -> RealMath.digamma(x);
    };
  }
}
