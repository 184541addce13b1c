package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * What Jacobi's methods for singular values and eigenvalues share. They rotate pairs of columns
 * until none needs it. The pairs meet as in a round-robin tournament, and each team takes one.
 *
 * @param a an m x n matrix
 * @param vectors the product of the rotations, if it is wanted
 */
@Unchecked
record Jacobi<T>(Group group, int m, int n, Matrix<T> a, @Nullable Matrix<T> vectors) {
  /** Ten are usual. A column that should vanish takes one for each mantissa down to underflow. */
  private static final int MAX_SWEEPS = 100;

  interface Meeting {
    /**
     * All teams come here together, also those that have no pair and so are not active.
     *
     * @return whether it rotated the columns
     */
    boolean rotate(Group team, int p, int q);
  }

  static Schedule schedule(Batch<?> a) {
    return Schedule.byTeams(a, Math.max(1, a.columns() / 2));
  }

  /** Within two to this power of 1, squares fit the type and fourth powers fit a double. */
  int limit() {
    return Math.min(Magnitudes.safeLimit(a.type()), 192);
  }

  /**
   * Scales the greatest element to the limit, which leaves the most room for small ones, and starts
   * the vectors.
   *
   * @return the power of two that it took out
   */
  int prepare() {
    DType<T> type = a.type();
    double size = group.greatest(0, m * n, e -> Magnitudes.greaterPart(type, a.get(e % m, e / m)));
    int power = Magnitudes.exponentOrZero(DType.F64, size) - limit();
    group.barrier();
    a.fill(group, m, n, (i, j) -> Magnitudes.scaled(type, a.get(i, j), -power));
    if (vectors != null) vectors.fill(group, n, n, (i, j) -> i == j ? type.one() : type.zero());
    return power;
  }

  /** Says whether the sweeps converged. */
  boolean sweep(Meeting meeting) {
    // These columns go round, and the next one stays, if there is one.
    int ring = (n - 1) | 1;
    boolean rotated = false;
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      Kernels.unroll(1);
      rotated = false;
      for (int round = 0; round < ring; round++) {
        Kernels.unroll(1);
        for (int first = n & 1; 2 * first < ring; first += group.teams()) {
          Kernels.unroll(1);
          int pair = first + group.teamNumber();
          int p = round + pair < ring ? round + pair : round + pair - ring;
          int q = pair == 0 ? ring : round >= pair ? round - pair : round - pair + ring;
          rotated |= meeting.rotate(group.team(2 * pair < ring), p, q);
          group.barrier();
        }
      }
      if (!group.anyInStep(rotated)) return true;
    }
    return !group.any(rotated);
  }

  void rotateColumns(Group team, Rotation<T> rotation, int p, int q) {
    rotation.apply(team, a, m, p, q);
    if (vectors != null) rotation.apply(team, vectors, n, p, q);
  }

  /**
   * Sorts a column of real numbers, and the vectors with it.
   *
   * @param withColumns whether the matrix's columns move too
   */
  void sort(Matrix<T> values, boolean descending, boolean withColumns) {
    DType<T> type = a.type();
    for (int k = 0; k < n - 1; k++) {
      Kernels.unroll(1);
      int best = group.argMax(k, n, j -> (descending ? 1 : -1) * type.real(values.get(j, 0)));
      group.barrier();
      values.exchangeRows(group, k, best, 1);
      if (withColumns) a.transposed().exchangeRows(group, k, best, m);
      if (vectors != null) vectors.transposed().exchangeRows(group, k, best, n);
      group.barrier();
    }
  }

  /** Stores a column of real numbers as a row, times a power of two. */
  <R> void storeValues(Matrix<T> values, int power, boolean sound, Batch<R> results) {
    results.store(
        group,
        sound,
        (_, j) -> results.type().fromDouble(Math.scalb(a.type().real(values.get(j, 0)), power)));
  }
}
