package dev.weft.image;

import dev.weft.DType;

/** A number in the precision of an image, which gives generic kernels readable formulas. */
record Real(DType<Object> type, Object value) {
  /** One over a positive number. It stays finite, so that a difference of zero stays zero. */
  static Real reciprocal(DType<Object> type, double divisor) {
    double greatest = type.bytes() == Float.BYTES ? Float.MAX_VALUE : Double.MAX_VALUE;
    return new Real(type, type.fromDouble(Math.min(1 / divisor, greatest)));
  }

  /** A number of the same precision. */
  Real of(double other) {
    return new Real(type, type.fromDouble(other));
  }

  Real plus(Real other) {
    return new Real(type, type.add(value, other.value));
  }

  Real minus(Real other) {
    return new Real(type, type.subtract(value, other.value));
  }

  Real times(Real other) {
    return new Real(type, type.multiply(value, other.value));
  }

  Real times(double factor) {
    return times(of(factor));
  }

  Real over(Real other) {
    return new Real(type, type.divide(value, other.value));
  }

  Real squared() {
    return times(this);
  }

  Real positivePart() {
    return new Real(type, type.max(value, type.zero()));
  }

  Real abs() {
    return of(Math.abs(toDouble()));
  }

  Real sqrt() {
    return of(Math.sqrt(toDouble()));
  }

  Real exp() {
    return of(Math.exp(toDouble()));
  }

  double toDouble() {
    return type.toDouble(value);
  }
}
