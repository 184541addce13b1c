package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.KernelMath;
import dev.weft.Unchecked;

/** The sizes of real and complex floats, and their scaling by powers of two, which is exact. */
@Unchecked
public final class Magnitudes {
  /** For what is zero or not finite. It stays below half of this when exponents are subtracted. */
  public static final int NO_EXPONENT = -1 << 20;

  private Magnitudes() {}

  /** Within two to this power of 1, numbers can be squared and added with room to spare. */
  public static int safeLimit(DType<?> type) {
    return isSingle(type) ? 48 : 384;
  }

  public static double leastNormal(DType<?> type) {
    return isSingle(type) ? Float.MIN_NORMAL : Double.MIN_NORMAL;
  }

  public static double epsilon(DType<?> type) {
    return isSingle(type) ? 0x1p-23 : 0x1p-52;
  }

  /** The binary exponent of the greater part. */
  public static <T> int exponent(DType<T> type, T x) {
    double size = KernelMath.detach(greaterPart(type, x));
    if (size == 0 || !Double.isFinite(size)) return NO_EXPONENT;
    return size < 1 ? Math.getExponent(size * 0x1p64) - 64 : Math.getExponent(size);
  }

  /** The number times two to a power. */
  public static <T> T scaled(DType<T> type, T x, int power) {
    if (power == 0) return x;
    return type.fromParts(Math.scalb(type.real(x), power), Math.scalb(type.imaginary(x), power));
  }

  /**
   * Sets a flag unless each element is below the upper safe limit, and the first few of each
   * matrix's diagonal reach the lower one.
   *
   * @param x column-major matrices of m rows and n columns
   */
  public static <T> void flagUnsafe(DeviceArray<T> x, long m, long n, long few, I32Array flag) {
    double bound = powerOfTwo(safeLimit(x.type()));
    double least = 1 / bound;
    long size = m * n;
    long diagonals = x.length() / size * few;
    x.device()
        .forEachLong(
            x.length(),
            i -> {
              boolean safe = greaterPart(x.type(), x.load(i)) < bound;
              if (i < diagonals)
                safe &= greaterPart(x.type(), x.load(i / few * size + i % few * (m + 1))) >= least;
              if (!safe) {
                int _ = flag.atomicOr(0, 1);
              }
            });
  }

  static <T> int exponentOrZero(DType<T> type, T x) {
    return orZero(exponent(type, x));
  }

  static <T> T times(DType<T> type, T x, double factor) {
    return type.fromParts(type.real(x) * factor, type.imaginary(x) * factor);
  }

  /** The squared magnitude of a number times a factor. */
  static <T> double square(DType<T> type, T x, double factor) {
    double re = type.real(x) * factor;
    double im = type.imaginary(x) * factor;
    return type.isComplex() ? re * re + im * im : re * re;
  }

  /** The greatest of some exponents, or 0 if it says that there were none. */
  static int orZero(int exponent) {
    return exponent > NO_EXPONENT / 2 ? exponent : 0;
  }

  public static double powerOfTwo(int power) {
    return Double.longBitsToDouble((power + 1023L) << 52);
  }

  static <T> double greaterPart(DType<T> type, T x) {
    double re = Math.abs(type.real(x));
    return type.isComplex() ? Math.max(re, Math.abs(type.imaginary(x))) : re;
  }

  /** What LAPACK chooses pivots by. */
  static <T> double sumOfParts(DType<T> type, T x) {
    double re = Math.abs(type.real(x));
    return type.isComplex() ? re + Math.abs(type.imaginary(x)) : re;
  }

  /** A number over one that has no imaginary part. */
  static <T> T overReal(DType<T> type, T x, T divisor) {
    if (!type.isComplex()) return type.divide(x, divisor);
    return type.fromParts(
        type.real(x) / type.real(divisor), type.imaginary(x) / type.real(divisor));
  }

  private static boolean isSingle(DType<?> type) {
    return type.bytes() == (type.isComplex() ? 2 : 1) * Float.BYTES;
  }
}
