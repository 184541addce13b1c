package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.direct.supernodal.Supernodes.PANEL;
import static dev.weft.sparse.internal.vectors.Numbers.magnitude;
import static dev.weft.sparse.internal.vectors.Numbers.scale;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.KernelMath;
import dev.weft.Unchecked;
import java.util.function.IntFunction;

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
    else for (int k = 0; k < size - 1; k++) eliminate(k, all() & -2 << k);
    for (int k = team.rank(); k < size; k += team.size()) {
      if (indefinite) chooseRotation(k);
      double pivot = type.real(element(k, k));
      reciprocals.store(k, Math.copySign(KernelMath.rsqrt(Math.abs(pivot)), pivot));
    }
    team.barrier();
    for (int k = team.wave(); k < size; k += team.waves()) {
      double root = Math.abs(reciprocal(k));
      for (int j = k + 1 + team.lane(); j < team.bound(size, PANEL); j = team.next(j)) {
        boolean zero = j >= size || (indefinite && choice(k).mate() == row(j));
        factor.store(k * STRIDE + j, zero ? type.zero() : scale(type, element(k, j), root));
      }
    }
    team.barrier();
  }

  /** A bit for each row. */
  int all() {
    return -1 >>> -size;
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
    return indefinite
        ? rotated(k, row -> front.get(from + row, column))
        : front.get(from + k, column);
  }

  /** Each wave searches for itself, from the first row that is left to ever larger entries. */
  private void eliminateChosen() {
    for (int left = all(); left != 0; ) {
      int p = Integer.numberOfTrailingZeros(left);
      int searched = 1 << p;
      int best = bestOfRow(p, left);
      while (placeOf(best) != p) {
        searched |= 1 << placeOf(best);
        int next = bestOfRow(placeOf(best), left);
        if ((next & -PANEL) <= (best & -PANEL)) break;
        p = placeOf(best);
        best = next;
      }
      int q = placeOf(best);
      if (team.rank() == 0) {
        int k = size - Integer.bitCount(left);
        places.store(k, Choice.places(p, q));
        if (p != q) places.store(k + 1, Choice.places(q, p));
      }
      left &= ~(1 << p | 1 << q);
      // Other waves may still be reading the rows that the search went through.
      if ((searched & left) != 0) team.barrier();
      if (p == q) eliminate(p, left);
      else eliminatePair(Math.min(p, q), Math.max(p, q), left);
    }
  }

  private void eliminate(int p, int left) {
    DType<T> type = matrix.type();
    double reciprocal = -1 / type.real(get(p, p));
    update(
        left,
        left,
        j -> {
          T multiple = scale(type, get(p, j), reciprocal);
          return (i, old) -> type.multiplyAdd(type.conjugate(get(p, i)), multiple, old);
        });
  }

  /** With the inverse of their 2 x 2 block, which leaves the rotation until all are done. */
  private void eliminatePair(int p, int q, int left) {
    DType<T> type = matrix.type();
    double first = type.real(get(p, p));
    double second = type.real(get(q, q));
    T corner = get(p, q);
    double reciprocal = 1 / (Choice.square(type, corner) - first * second);
    T across = scale(type, corner, -reciprocal);
    update(
        left,
        left,
        j -> {
          T ofP = Choice.rotate(type, second * reciprocal, across, get(p, j), get(q, j));
          T ofQ =
              Choice.rotate(type, first * reciprocal, type.conjugate(across), get(q, j), get(p, j));
          return (i, old) ->
              type.multiplyAdd(
                  type.conjugate(get(q, i)),
                  ofQ,
                  type.multiplyAdd(type.conjugate(get(p, i)), ofP, old));
        });
  }

  /** The new value of a column's element. */
  interface Change<T> {
    T of(int row, T old);
  }

  /**
   * Changes the elements in these rows and columns, which have a bit each, and ends with a barrier.
   * A definite square has only those from its diagonal on.
   */
  void update(int rows, int columns, IntFunction<Change<T>> changeOf) {
    for (int j = team.lane(); j < size; j = team.next(j)) {
      if ((columns >> j & 1) == 0) continue;
      int column = j;
      int own = indefinite ? rows : rows & -1 >>> ~j;
      int end = Integer.SIZE - Integer.numberOfLeadingZeros(own);
      Change<T> change = changeOf.apply(j);
      // Four are loaded before any is stored.
      for (int i = Integer.numberOfTrailingZeros(rows) + team.wave();
          i < end;
          i += 4 * team.waves()) {
        int first = i;
        int bits = own >>> i;
        Four<Integer> offsets = Four.of(k -> k * team.waves());
        offsets.forEach(
            offsets.map(
                k ->
                    (bits >> k & 1) == 0
                        ? matrix.type().zero()
                        : change.of(first + k, get(first + k, column))),
            (k, value) -> {
              if ((bits >> k & 1) != 0) set(first + k, column, value);
            });
      }
    }
    team.barrier();
  }

  /** The rotation that makes the entry between the two rows of a pair zero. */
  private void chooseRotation(int k) {
    DType<T> type = matrix.type();
    Choice<T> place = new Choice<>(places.load(k), type.zero());
    int p = Math.min(place.own(), place.mate());
    int q = Math.max(place.own(), place.mate());
    T sine = type.zero();
    if (p != q) sine = Choice.sineFor(type, type.real(get(p, p)), type.real(get(q, q)), get(p, q));
    sines.store(k, place.own() == p ? sine : type.negate(type.conjugate(sine)));
    cosines.store(k, Choice.cosine(type, sine));
  }

  /** Of pivot k's row as it was at its turn, in the column of a pivot from k on. */
  private T element(int k, int j) {
    if (!indefinite) return get(k, j);
    DType<T> type = matrix.type();
    Choice<T> column = choice(j);
    return Choice.rotate(
        type,
        cosines.load(j),
        type.conjugate(column.sine()),
        rotated(k, row -> get(row, column.own())),
        rotated(k, row -> get(row, column.mate())));
  }

  private T rotated(int k, IntFunction<T> column) {
    T own = column.apply(row(k));
    T mate = column.apply(choice(k).mate());
    return Choice.rotate(matrix.type(), cosines.load(k), sines.load(k), own, mate);
  }

  /**
   * The entry of a row that is best for a pivot, with its size in the high bits and its column in
   * the low ones. NaN is the highest.
   */
  private int bestOfRow(int i, int left) {
    int best = 0;
    for (int j = team.lane(); j < size; j = team.next(j)) {
      double weight = magnitude(matrix.type(), get(i, j)) * (i == j ? 1 : ALPHA);
      if ((left >> j & 1) != 0) best = Math.max(best, ranked(weight, j));
    }
    return team.waveMax(best);
  }

  static int ranked(double weight, int place) {
    int high = (int) (Double.doubleToRawLongBits(weight) >> 32) & Integer.MAX_VALUE;
    return (high & -PANEL) | place;
  }

  static int placeOf(int ranked) {
    return ranked & (PANEL - 1);
  }

  T get(int i, int j) {
    return matrix.load(i * STRIDE + j);
  }

  void set(int i, int j, T value) {
    matrix.store(i * STRIDE + j, value);
  }
}
