package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Unchecked;
import dev.weft.sparse.Sweep.Pair;

/**
 * The true residual b - A x, measured in f64. Vectors are scaled by powers of two, which is exact,
 * so that their squares neither overflow nor vanish.
 *
 * @param relative its norm over the norm of b
 * @param scaledNorm the norm of the scaled copy that a method starts from
 * @param unit what 1 in that copy stands for
 */
@Unchecked
record Residual(double relative, double scaledNorm, double unit) {
  /** How far x may push the scale above that of b, which must not vanish beside it. */
  private static final int MAX_EXPONENT_GAP = 512;

  /** Measures it for a b that is not zero, and leaves the scaled copy in {@code r}. */
  static <T> Residual measure(
      CsrMatrix<T> matrix,
      Sweep sweep,
      DeviceArray<T> b,
      DeviceArray<T> x,
      DeviceArray<T> r,
      F64Array scaledX,
      F64Array difference) {
    DType<T> type = matrix.type();
    Pair largest = largest(sweep, b, x);
    int bExponent = Math.getExponent(largest.first());
    int exponent =
        Math.clamp(Math.getExponent(largest.second()), bExponent, bExponent + MAX_EXPONENT_GAP);
    double scale = Math.scalb(1.0, -exponent);
    matrix.device().forEach(matrix.rows(), i -> scaledX.set(i, scale * type.toDouble(x.load(i))));
    matrix.multiplyUnchecked(scaledX, difference);
    Pair largestDifference =
        sweep.max(
            i -> {
              double element = scale * type.toDouble(b.load(i)) - difference.get(i);
              difference.set(i, element);
              return new Pair(Math.abs(element), 0);
            });

    int rExponent = Math.getExponent(largestDifference.first());
    double rScale = Math.scalb(1.0, -rExponent);
    double bScale = Math.scalb(1.0, -bExponent);
    Pair squares =
        sweep.sum(
            i -> {
              double ri = rScale * difference.get(i);
              double bi = bScale * type.toDouble(b.load(i));
              r.store(i, type.fromDouble(ri));
              return new Pair(ri * ri, bi * bi);
            });
    double norm = Math.sqrt(squares.first());
    double relative =
        Math.scalb(norm / Math.sqrt(squares.second()), exponent + rExponent - bExponent);
    // An empty column of the matrix hides its element of x from the product.
    if (!Double.isFinite(largest.second())) relative = Double.NaN;
    return new Residual(relative, norm, Math.scalb(1.0, exponent + rExponent));
  }

  /** The largest magnitude in each of two vectors. */
  static <T> Pair largest(Sweep sweep, DeviceArray<T> b, DeviceArray<T> x) {
    DType<T> type = b.type();
    return sweep.max(
        i -> new Pair(Math.abs(type.toDouble(b.load(i))), Math.abs(type.toDouble(x.load(i)))));
  }

  /** The relative error of one rounding. */
  static double roundoff(DType<?> type) {
    return type.equals(DType.F64) ? 0x1p-53 : 0x1p-24;
  }

  /** The relative residual that a scaled one of this norm stands for. */
  double relativeAt(double norm) {
    return relative * (norm / scaledNorm);
  }

  /** About the relative residual that rounding x to its type causes, judged by the diagonal. */
  <T> double roundingLevel(CsrMatrix<T> matrix, Sweep sweep, DeviceArray<T> x) {
    CsrArrays<T> arrays = matrix.arrays;
    DType<T> type = matrix.type();
    Pair squares =
        sweep.sum(
            i -> {
              double term = arrays.diagonal(i) * (type.toDouble(x.load(i)) / unit);
              return new Pair(term * term, 0);
            });
    return relativeAt(roundoff(type) * Math.sqrt(squares.first()));
  }
}
