package dev.weft.tensor.internal.elements;

import dev.weft.FastMath;
import dev.weft.KernelMath;

/**
 * The functions of a tensor's doubles. The annotation changes nothing for them on a GPU, and lets a
 * CPU use vector code that is within 3 ulps of the JVM's.
 */
@FastMath
final class Doubles {
  private Doubles() {}

  /** The function, or NaN if it is not one of those that {@link #has} names. */
  static double apply(UnaryOp op, double given) {
    double x = inFull(given);
    return switch (op) {
      case EXP -> Math.exp(x);
      case EXPM1 -> Math.expm1(x);
      case LOG -> Math.log(x);
      case LOG1P -> Math.log1p(x);
      case SIN -> Math.sin(x);
      case COS -> Math.cos(x);
      case TAN -> Math.tan(x);
      case ASIN -> Math.asin(x);
      case ACOS -> Math.acos(x);
      case ATAN -> Math.atan(x);
      case SINH -> Math.sinh(x);
      case COSH -> Math.cosh(x);
      case TANH -> Math.tanh(x);
      case ERF -> KernelMath.erf(x);
      default -> Double.NaN;
    };
  }

  static boolean has(UnaryOp op) {
    return switch (op) {
      case EXP, EXPM1, LOG, LOG1P, SIN, COS, TAN, ASIN, ACOS, ATAN, SINH, COSH, TANH, ERF -> true;
      default -> false;
    };
  }

  static double exp(double x) {
    return apply(UnaryOp.EXP, x);
  }

  static double log(double x) {
    return apply(UnaryOp.LOG, x);
  }

  static double log1p(double x) {
    return apply(UnaryOp.LOG1P, x);
  }

  static double sin(double x) {
    return apply(UnaryOp.SIN, x);
  }

  static double cos(double x) {
    return apply(UnaryOp.COS, x);
  }

  static double erf(double x) {
    return apply(UnaryOp.ERF, x);
  }

  static double atan2(double y, double x) {
    return Math.atan2(inFull(y), x);
  }

  static double pow(double x, double y) {
    return Math.pow(inFull(x), y);
  }

  static double hypot(double x, double y) {
    return Math.hypot(inFull(x), y);
  }

  /** A function of a widened float could otherwise become the approximate one for floats. */
  private static double inFull(double x) {
    return x * 1;
  }
}
