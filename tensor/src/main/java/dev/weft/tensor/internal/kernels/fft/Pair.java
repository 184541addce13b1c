package dev.weft.tensor.internal.kernels.fft;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/** A complex number in a kernel, as two floats of either width. */
@Unchecked
record Pair(DType<Object> type, Object re, Object im) {
  static Pair zero(DType<Object> type) {
    return new Pair(type, type.zero(), type.zero());
  }

  /** With the imaginary part a distance after the real one. */
  static Pair load(DeviceArray<Object> parts, long at, long distance) {
    return new Pair(parts.type(), parts.load(at), parts.load(at + distance));
  }

  void store(DeviceArray<Object> parts, long at, long distance) {
    parts.store(at, re);
    parts.store(at + distance, im);
  }

  Pair plus(Pair other) {
    return new Pair(type, type.add(re, other.re), type.add(im, other.im));
  }

  Pair minus(Pair other) {
    return new Pair(type, type.subtract(re, other.re), type.subtract(im, other.im));
  }

  /** This plus i times the other. */
  Pair plusTurned(Pair other) {
    return new Pair(type, type.subtract(re, other.im), type.add(im, other.re));
  }

  Pair minusTurned(Pair other) {
    return new Pair(type, type.add(re, other.im), type.subtract(im, other.re));
  }

  Pair plusScaled(Pair other, Object factor) {
    return new Pair(
        type, type.multiplyAdd(other.re, factor, re), type.multiplyAdd(other.im, factor, im));
  }

  Pair times(Pair other) {
    return new Pair(
        type,
        type.multiplyAdd(re, other.re, type.multiply(im, type.negate(other.im))),
        type.multiplyAdd(re, other.im, type.multiply(im, other.re)));
  }

  Pair conjugate() {
    return new Pair(type, re, type.negate(im));
  }

  Pair scaled(Object ofReal, Object ofImaginary) {
    return new Pair(type, type.multiply(re, ofReal), type.multiply(im, ofImaginary));
  }
}
