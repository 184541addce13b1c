package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.KernelMath;
import dev.weft.Unchecked;

/**
 * The plane rotation that makes a Hermitian matrix of 2 x 2 diagonal. It keeps one minus its
 * cosine, since a cosine that is rounded to 1 would let vectors grow.
 *
 * @param shift what it takes from the first diagonal element and adds to the second
 */
@Unchecked
record Rotation<T>(DType<T> type, T sine, double versine, double shift) {
  /** Whether the element above the diagonal matters, to a tolerance that is given squared. */
  static <T> boolean isNeeded(DType<T> type, double first, double second, T above, double square) {
    double least = Magnitudes.leastNormal(type);
    double size = Magnitudes.square(type, above, 1);
    return size > least * least + Double.MIN_NORMAL && size > square * Math.abs(first * second);
  }

  static <T> Rotation<T> of(DType<T> type, double first, double second, T above) {
    double size = Magnitudes.square(type, above, 1);
    double gap = (second - first) / 2;
    double radius = Math.sqrt(gap * gap + size);
    // The tangent is the element above the diagonal over this.
    double adjacent = gap + Math.copySign(radius, gap);
    double inverse = KernelMath.rsqrt(2 * radius * Math.abs(adjacent));
    double cosine = Math.abs(adjacent) * inverse;
    return new Rotation<>(
        type,
        Magnitudes.times(type, above, Math.copySign(inverse, gap)),
        size * inverse * inverse / (1 + cosine),
        size / adjacent);
  }

  Rotation<T> conjugate() {
    return new Rotation<>(type, type.conjugate(sine), versine, shift);
  }

  /** Multiplies two columns from the right. */
  void apply(Group team, Matrix<T> a, int rows, int p, int q) {
    T less = type.fromDouble(versine);
    team.forEachFour(
        0,
        rows,
        own -> {
          Four<T> xs = own.map(i -> a.get(i, p));
          Four<T> ys = own.map(i -> a.get(i, q));
          own.forEach(
              (i, k) -> {
                T x = xs.get(k);
                T y = ys.get(k);
                T fromX = type.multiplyAdd(type.conjugate(sine), y, type.multiply(less, x));
                T fromY = type.multiplyAdd(type.negate(sine), x, type.multiply(less, y));
                a.set(i, p, type.subtract(x, fromX));
                a.set(i, q, type.subtract(y, fromY));
              });
        });
  }
}
