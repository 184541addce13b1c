package dev.weft.tensor;

/** How a value between samples is found. All give the samples themselves at whole positions. */
public enum Interpolation {
  /** The nearest sample, or the later of two. */
  NEAREST,
  /** The sample at or before the position. */
  LOWER,
  /** The line through two samples. */
  LINEAR,
  /** Half a cosine wave between two samples. */
  COSINE,
  /** The cubic polynomial through four samples. */
  CUBIC,
  /** The Catmull-Rom spline over four samples, whose slope is continuous. */
  CUBIC_SPLINE;

  int taps() {
    return this == NEAREST || this == LOWER ? 1 : this == LINEAR || this == COSINE ? 2 : 4;
  }

  /** The first sample's position, from the whole part of a position that has this fraction. */
  int first(double fraction) {
    return this == NEAREST && fraction >= 0.5 ? 1 : taps() == 4 ? -1 : 0;
  }

  /** The weight of a tap at a fraction, in the arithmetic of a type of real floats. */
  Object weight(ScalarType real, int tap, Object fraction) {
    var type = real.boxes();
    Object t = fraction;
    if (this == COSINE) {
      Object cosine = UnaryOp.COS.apply(real, type.multiply(t, type.fromDouble(Math.PI)));
      t = type.multiply(type.subtract(type.one(), cosine), type.fromDouble(0.5));
    }
    if (taps() == 2) return tap == 0 ? type.subtract(type.one(), t) : t;
    // The last two taps mirror the first two.
    if (tap >= 2) t = type.subtract(type.one(), t);
    boolean outer = tap == 0 || tap == 3;
    if (this == CUBIC)
      return outer ? cubic(real, t, 0, -1.0 / 3, 0.5, -1.0 / 6) : cubic(real, t, 1, -0.5, -1, 0.5);
    return outer ? cubic(real, t, 0, -0.5, 1, -0.5) : cubic(real, t, 1, 0, -2.5, 1.5);
  }

  private static Object cubic(ScalarType real, Object t, double a, double b, double c, double d) {
    var type = real.boxes();
    Object sum = type.add(type.multiply(type.fromDouble(d), t), type.fromDouble(c));
    sum = type.add(type.multiply(sum, t), type.fromDouble(b));
    return type.add(type.multiply(sum, t), type.fromDouble(a));
  }
}
