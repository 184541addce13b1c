package dev.weft.image;

import dev.weft.DType;
import dev.weft.FastMath;

/** How far apart two vectors are. */
public enum Distance {
  /** The sum of the absolute differences. */
  MANHATTAN,
  /** The sum of the squared differences. */
  SQUARED_EUCLIDEAN,
  /** The i32 number of bits that differ, between integers or booleans. */
  HAMMING;

  /** A sum with the term of two more elements, which for {@link #HAMMING} are i32. */
  @FastMath
  Object add(DType<Object> type, Object sum, Object a, Object b) {
    if (this == HAMMING) return (Integer) sum + Integer.bitCount((Integer) a ^ (Integer) b);
    Object difference = type.subtract(a, b);
    return type.add(
        sum,
        this == MANHATTAN
            ? new Real(type, difference).abs().value()
            : type.multiply(difference, difference));
  }
}
