package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.direct.supernodal.Square.STRIDE;
import static dev.weft.sparse.internal.direct.supernodal.Supernodes.PANEL;
import static dev.weft.sparse.internal.vectors.Numbers.scale;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.KernelMath;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.vectors.Numbers;

/**
 * Factors an unsymmetric square M with partial pivoting, as Q M = Vᴴ U. Q exchanges the rows and
 * turns them so that the pivots are positive, and both factors get their roots. It leaves one of
 * the factors in a {@link Square}, which solves with it as with a Hermitian matrix's.
 *
 * @param rows of each pivot. They stay in their places in the square's matrix
 * @param phases what Q multiplies those by
 */
@Unchecked
record UnsymmetricSquare<T>(Square<T> square, DeviceArray<Integer> rows, DeviceArray<T> phases) {
  static <T> UnsymmetricSquare<T> of(Square<T> square) {
    Team team = square.team();
    return new UnsymmetricSquare<>(
        square, team.memory(DType.I32, PANEL), team.memory(square.matrix().type(), PANEL));
  }

  /**
   * The teams of both sides do the same arithmetic, and so choose the same pivots.
   *
   * @param leavesLower whether the square is to have V and Q, or U
   */
  void factor(Front<T> upper, Front<T> lower, int from, boolean leavesLower) {
    DType<T> type = phases.type();
    Team team = square.team();
    for (int i = team.wave(); i < square.size(); i += team.waves()) {
      for (int j = i + team.lane(); j < square.size(); j = team.next(j)) {
        square.set(i, j, upper.get(from + i, from + j));
        if (j > i) square.set(j, i, type.conjugate(lower.get(from + i, from + j)));
      }
    }
    team.barrier();
    for (int k = 0, left = square.all(); k < square.size(); k++) {
      int p = bestOfColumn(k, left);
      if (team.rank() == 0) rows.store(k, p);
      left &= ~(1 << p);
      eliminate(p, k, left);
    }
    leave(leavesLower);
  }

  /** The row that is left with the largest entry. Each wave searches for itself. */
  private int bestOfColumn(int k, int left) {
    Team team = square.team();
    int best = 0;
    for (int i = team.lane(); i < square.size(); i = team.next(i)) {
      double size = Numbers.magnitude(phases.type(), square.get(i, k));
      if ((left >> i & 1) != 0) best = Math.max(best, Square.ranked(size, i));
    }
    return Square.placeOf(team.waveMax(best));
  }

  /** Subtracts row p from those that are left, to the right of column k. */
  private void eliminate(int p, int k, int left) {
    DType<T> type = phases.type();
    T reciprocal = type.divide(type.fromDouble(-1), square.get(p, k));
    square.update(
        left,
        -2 << k,
        j -> {
          T multiple = type.multiply(square.get(p, j), reciprocal);
          return (i, old) -> type.multiplyAdd(multiple, square.get(i, k), old);
        });
  }

  private void leave(boolean lower) {
    DType<T> type = phases.type();
    Team team = square.team();
    int size = square.size();
    for (int k = team.rank(); k < size; k += team.size()) {
      T pivot = square.get(rows.load(k), k);
      double modulus = type.abs(pivot);
      phases.store(k, type.fromParts(type.real(pivot) / modulus, -type.imaginary(pivot) / modulus));
      int row = lower ? rows.load(k) : k;
      square.reciprocals().store(k, KernelMath.rsqrt(modulus));
      square.places().store(k, Choice.places(row, row));
      square.sines().store(k, lower ? phases.load(k) : type.one());
      square.cosines().store(k, 0.0);
    }
    team.barrier();
    for (int k = team.wave(); k < size; k += team.waves()) {
      for (int j = k + 1 + team.lane(); j < team.bound(size, PANEL); j = team.next(j)) {
        T value = j >= size ? type.zero() : lower ? type.conjugate(turned(j, k)) : turned(k, j);
        square.factor().store(k * STRIDE + j, scale(type, value, square.reciprocal(k)));
      }
    }
    team.barrier();
  }

  /** An element of pivot k's row, as Q leaves it. */
  private T turned(int k, int column) {
    return phases.type().multiply(phases.load(k), square.get(rows.load(k), column));
  }
}
