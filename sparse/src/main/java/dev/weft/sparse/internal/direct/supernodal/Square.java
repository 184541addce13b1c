package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.direct.supernodal.Supernodes.PANEL;
import static dev.weft.sparse.internal.vectors.Numbers.magnitude;
import static dev.weft.sparse.internal.vectors.Numbers.scale;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.KernelMath;
import dev.weft.Unchecked;

/**
 * A panel's block of the diagonal, which a team factors in its own memory. A definite one is taken
 * in order. An indefinite one chooses its pivots by a rook's search, and its rows stay in their
 * places.
 *
 * @param matrix what is left to eliminate, and each pivot's row as it was at its turn
 * @param factor this block of U above its diagonal, in the order of the pivots
 * @param reciprocals of U's diagonal, which has the pivots' signs and the roots of their sizes
 */
@Unchecked
record Square<T>(
    Team team,
    int size,
    boolean indefinite,
    DeviceArray<T> matrix,
    DeviceArray<T> factor,
    DeviceArray<Double> reciprocals,
    DeviceArray<Integer> places,
    DeviceArray<T> sines,
    DeviceArray<Double> cosines) {
  /** A row is one longer than it need be, so that a column does not lie in one bank. */
  static final int STRIDE = PANEL + 1;

  /** The share of the largest entry that makes a 1 x 1 pivot: (1 + √17) / 8 limits growth best. */
  private static final double ALPHA = 0.6404;

  static <T> Square<T> of(Team team, DType<T> type, int size, boolean indefinite) {
    DeviceArray<T> matrix = team.memory(type, PANEL * STRIDE);
    return new Square<>(
        team,
        size,
        indefinite,
        matrix,
        indefinite ? team.memory(type, PANEL * STRIDE) : matrix,
        team.memory(DType.F64, PANEL),
        team.memory(DType.I32, PANEL),
        team.memory(type, PANEL),
        team.memory(DType.F64, PANEL));
  }

  /** Takes the square that starts at this place of a front's diagonal. */
  void factor(Front<T> front, int from) {
    DType<T> type = matrix.type();
    for (int i = team.wave(); i < size; i += team.waves()) {
      for (int j = i + team.lane(); j < size; j = team.next(j)) {
        T value = front.get(from + i, from + j);
        set(i, j, value);
        if (indefinite && j > i) set(j, i, type.conjugate(value));
      }
    }
    team.barrier();
    if (indefinite) eliminateChosen();
    else for (int k = 0; k < size - 1; k++) eliminate(k, 0);
    for (int k = team.rank(); k < size; k += team.size()) {
      double pivot = type.real(get(row(k), row(k)));
      reciprocals.store(k, Math.copySign(KernelMath.rsqrt(Math.abs(pivot)), pivot));
      if (indefinite) cosines.store(k, Choice.cosine(type, sines.load(k)));
    }
    team.barrier();
    for (int k = team.wave(); k < size; k += team.waves()) {
      double root = Math.abs(reciprocal(k));
      for (int j = k + 1 + team.lane(); j < team.bound(size, PANEL); j = team.next(j))
        factor.store(
            k * STRIDE + j, j < size ? scale(type, get(row(k), row(j)), root) : type.zero());
    }
    team.barrier();
  }

  T upper(int k, int j) {
    return factor.load(k * STRIDE + j);
  }

  double reciprocal(int k) {
    return reciprocals.load(k);
  }

  Choice<T> choice(int k) {
    return new Choice<>(places.load(k), sines.load(k));
  }

  /** The row that became pivot k. */
  int row(int k) {
    return indefinite ? places.load(k) & (PANEL - 1) : k;
  }

  /** Pivot k's element of a column to the right of the square. */
  T transformed(int k, Front<T> front, int from, int column) {
    T own = front.get(from + row(k), column);
    if (!indefinite) return own;
    T mate = front.get(from + choice(k).mate(), column);
    return Choice.rotate(matrix.type(), cosines.load(k), sines.load(k), own, mate);
  }

  /** Each wave searches for itself, from the first row that is left to ever larger entries. */
  private void eliminateChosen() {
    DType<T> type = matrix.type();
    int done = 0;
    int k = 0;
    while (k < size) {
      int first = Integer.numberOfTrailingZeros(~done);
      int p = first;
      int best = bestOfRow(p, done);
      while (best % PANEL != p) {
        int next = bestOfRow(best % PANEL, done);
        if (next / PANEL <= best / PANEL) break;
        p = best % PANEL;
        best = next;
      }
      int q = best % PANEL;
      // Other waves may still be reading the rows that the search went through.
      if (p == q && p != first) team.barrier();
      T sine = p == q ? type.zero() : rotate(p, q);
      for (int step = p == q ? 1 : 2; step > 0; step--) {
        int own = step == 2 ? p : q;
        if (team.rank() == 0) {
          places.store(k, Choice.places(own, p + q - own));
          sines.store(k, own == p ? sine : type.negate(type.conjugate(sine)));
        }
        done |= 1 << own;
        eliminate(own, done);
        k++;
      }
    }
  }

  /** Subtracts a pivot's row from those that are not done. */
  private void eliminate(int p, int done) {
    DType<T> type = matrix.type();
    double reciprocal = -1 / type.real(get(p, p));
    for (int j = (indefinite ? 0 : p + 1) + team.lane(); j < size; j = team.next(j)) {
      if (indefinite && (done >> j & 1) != 0) continue;
      int column = j;
      T multiple = scale(type, get(p, j), reciprocal);
      for (int i = (indefinite ? 0 : p + 1) + team.wave(); i <= j; i += 4 * team.waves()) {
        int first = i;
        // A row that needs nothing reads the pivot's, which nobody writes.
        Four<Integer> rows =
            Four.of(k -> first + k * team.waves())
                .map(row -> row > column || (indefinite && (done >> row & 1) != 0) ? p : row);
        Four<T> values =
            rows.map(row -> get(row, column))
                .plus(type, multiple, rows.map(row -> type.conjugate(get(p, row))));
        rows.forEach(
            values,
            (row, value) -> {
              if (row == p) return;
              set(row, column, value);
              if (indefinite && row < column) set(column, row, type.conjugate(value));
            });
      }
    }
    team.barrier();
  }

  /**
   * The entry of a row that is best for a pivot, with its size in the high bits and its column in
   * the low ones. NaN is the highest.
   */
  private int bestOfRow(int i, int done) {
    int best = 0;
    for (int j = team.lane(); j < size; j = team.next(j)) {
      double weight = magnitude(matrix.type(), get(i, j)) * (i == j ? 1 : ALPHA);
      if ((done >> j & 1) == 0) best = Math.max(best, ranked(weight, j));
    }
    return team.waveMax(best);
  }

  static int ranked(double weight, int place) {
    int high = (int) (Double.doubleToRawLongBits(weight) >> 32) & Integer.MAX_VALUE;
    return (high & -PANEL) | place;
  }

  /** Makes the entry between two rows zero, and gives the first one's sine. */
  private T rotate(int p, int q) {
    DType<T> type = matrix.type();
    T sine = Choice.sineFor(type, type.real(get(p, p)), type.real(get(q, q)), get(p, q));
    double cosine = Choice.cosine(type, sine);
    team.barrier();
    rotateLines(p, q, STRIDE, cosine, type.conjugate(sine));
    rotateLines(p * STRIDE, q * STRIDE, 1, cosine, sine);
    return sine;
  }

  private void rotateLines(int first, int second, int step, double cosine, T sine) {
    DType<T> type = matrix.type();
    T other = type.negate(type.conjugate(sine));
    for (int k = team.rank(); k < size; k += team.size()) {
      T a = matrix.load(first + k * step);
      T b = matrix.load(second + k * step);
      matrix.store(first + k * step, Choice.rotate(type, cosine, sine, a, b));
      matrix.store(second + k * step, Choice.rotate(type, cosine, other, b, a));
    }
    team.barrier();
  }

  T get(int i, int j) {
    return matrix.load(i * STRIDE + j);
  }

  void set(int i, int j, T value) {
    matrix.store(i * STRIDE + j, value);
  }
}
