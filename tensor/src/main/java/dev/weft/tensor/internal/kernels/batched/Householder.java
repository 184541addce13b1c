package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import java.util.function.IntFunction;

/**
 * QR by reflections, in place and with LAPACK's signs. Each team reflects columns of its own.
 *
 * @param a a matrix of m rows
 * @param scales a column, with the factor of each reflection
 */
@Unchecked
record Householder<T>(Group group, int m, Matrix<T> a, Matrix<T> scales) {
  /** Leaves R in the upper triangle of the first n columns, and the reflections below it. */
  void factor(int n) {
    for (int step = 0; step < Math.min(m, n); step++) {
      Kernels.unroll(1);
      int k = step;
      group.forEachByTeam(k, k + 1, (team, _) -> makeReflection(team, k));
      group.barrier();
      reflect(k, a.type().conjugate(scales.get(k, 0)), n);
    }
  }

  /** Replaces the factors of n columns by the first columns of Q. */
  void formQ(int n, int columns) {
    DType<T> type = a.type();
    int steps = Math.min(m, n);
    if (columns > steps) {
      a.from(0, steps)
          .fill(group, m, columns - steps, (i, j) -> i == j + steps ? type.one() : type.zero());
    }
    for (int step = steps - 1; step >= 0; step--) {
      Kernels.unroll(1);
      int k = step;
      T scale = scales.get(k, 0);
      reflect(k, scale, columns);
      group.forEach(
          0,
          m,
          i -> {
            T below = type.subtract(type.zero(), type.multiply(scale, a.get(i, k)));
            a.set(i, k, i > k ? below : i == k ? type.subtract(type.one(), scale) : type.zero());
          });
      group.barrier();
    }
  }

  /** Puts R's element on the diagonal, the vector below it, and the factor in its place. */
  private void makeReflection(Group team, int k) {
    DType<T> type = a.type();
    T top = team.active() ? a.get(k, k) : type.zero();
    boolean isClear = team.all(m - k - 1, 1, (i, _) -> type.isZero(a.get(k + 1 + i, k)));
    Norm norm = Norm.of(team, a, k, m, k);
    team.barrier();
    T scale = type.zero();
    if (team.active() && (!isClear || type.imaginary(top) != 0)) {
      // In the norm's units, so that a column of subnormal numbers gives a reflection too.
      T alpha = Magnitudes.times(type, top, norm.unit());
      T beta = type.fromDouble(-Math.copySign(norm.scaled(), type.real(alpha)));
      T gap = type.subtract(alpha, beta);
      T inverse = type.divide(type.one(), gap);
      team.forEach(
          k + 1,
          m,
          i ->
              a.set(
                  i, k, type.multiply(Magnitudes.times(type, a.get(i, k), norm.unit()), inverse)));
      if (team.isLeader()) a.set(k, k, type.fromDouble(type.real(beta) / norm.unit()));
      scale = type.negate(Magnitudes.overReal(type, gap, beta));
    }
    if (team.isLeader()) scales.set(k, 0, scale);
  }

  /** Applies reflection k, whose vector starts with a 1 that is not stored, to later columns. */
  private void reflect(int k, T scale, int columns) {
    DType<T> type = a.type();
    IntFunction<T> vector = i -> i == k ? type.one() : a.get(i, k);
    group.forEachByTeam(
        k + 1,
        columns,
        (team, j) -> {
          T dot =
              team.sum(
                  type, k, m, i -> type.multiply(type.conjugate(vector.apply(i)), a.get(i, j)));
          T step = type.negate(type.multiply(scale, dot));
          team.forEachFour(
              k,
              m,
              rows ->
                  rows.map(i -> type.multiplyAdd(step, vector.apply(i), a.get(i, j)))
                      .forEach((x, r) -> a.set(rows.get(r), j, x)));
        });
    group.barrier();
  }
}
