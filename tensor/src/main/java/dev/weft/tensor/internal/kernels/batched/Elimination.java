package dev.weft.tensor.internal.kernels.batched;

import static dev.weft.tensor.internal.kernels.batched.Updates.PANEL;

import dev.weft.DType;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.RealMath;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;

/**
 * The LU factors of one matrix, in scratch memory or as they were stored.
 *
 * @param batch gives the shape, and reports faults
 * @param number the matrix's place in it
 * @param lu both factors, without L's ones
 * @param notes the columns {@link #ORDER} to {@link #STATE}, with a row for each of the matrix's
 */
@Unchecked
record Elimination<T>(
    Group group, Batch<T> batch, long number, Matrix<T> lu, Matrix<Integer> notes) {
  /** For each row of the factors, its number in the matrix. */
  static final int ORDER = 0;

  /** The powers of two that were taken out of the matrix's rows, and then its columns. */
  static final int ROW_POWERS = 1;

  static final int COLUMN_POWERS = 2;

  /** Each element has the flags below. */
  private static final int STATE = 3;

  static final int NOTES = 4;

  private static final int ODD = 1;
  private static final int NEEDS_SCALING = 2;
  private static final int OUT_OF_RANGE = 4;
  private static final int NOT_FINITE = 8;

  /** Room to factor a batch's matrices in. */
  record Room<T>(Batch<T> a, Scratch<Integer> notes, Scratch<T> lu) {
    static <T> Room<T> in(Schedule schedule, Batch<T> a) {
      return new Room<>(
          a,
          schedule.scratch(DType.I32, a.rows(), NOTES),
          schedule.scratch(a.type(), a.rows(), a.columns()));
    }

    Elimination<T> of(Group group) {
      return new Elimination<>(group, a, group.task(), lu.of(group), notes.of(group));
    }
  }

  /** Factors the matrix as it is, and again with scaling if need be. Each version is announced. */
  Elimination<T> factor(IntConsumer finished) {
    int m = batch.rows();
    for (int version = 0; version < 2; version++) {
      Kernels.unroll(1);
      boolean scales = version == 1 && needsScaling();
      boolean finite = lu.load(group, m, batch.columns(), batch.matrix(number));
      notes.fill(group, m, STATE, (i, j) -> j == ORDER ? i : 0);
      if (version == 1) equilibrate(scales ? m : 0);
      int state = eliminate() | range() | (finite ? 0 : NOT_FINITE);
      notes.from(0, STATE).fill(group, m, 1, (_, _) -> state);
      finished.accept(version);
      if (!group.anyInStep(needsScaling())) break;
    }
    return this;
  }

  /** Whether solutions and determinants must come from the second version. */
  boolean needsScaling() {
    return has(NEEDS_SCALING);
  }

  boolean isFinite() {
    return !has(NOT_FINITE);
  }

  boolean isSound() {
    return !has(OUT_OF_RANGE | NOT_FINITE);
  }

  void requireSound() {
    if (!isFinite()) batch.failAsNotFinite(number);
    if (!isSound())
      batch.fail(
          number,
          "has LU factors that overflowed or underflowed. Scale it, or cast it to a wider type");
  }

  /** Stores a matrix of one element. The product has an exponent of its own, to stay in range. */
  <R> void storeDeterminant(Batch<R> results, boolean logOfMagnitude) {
    DType<T> type = lu.type();
    if (group.writers().isLeader()) {
      T fraction = has(ODD) ? type.negate(type.one()) : type.one();
      int power = 0;
      for (int k = 0; k < batch.rows(); k++) {
        Kernels.unroll(1);
        int own = Magnitudes.exponentOrZero(type, lu.get(k, k));
        T product = type.multiply(fraction, Magnitudes.scaled(type, lu.get(k, k), -own));
        int carry = Magnitudes.exponentOrZero(type, product);
        fraction = Magnitudes.scaled(type, product, -carry);
        power += own + carry + notes.get(k, ROW_POWERS) + notes.get(k, COLUMN_POWERS);
      }
      R result =
          logOfMagnitude
              ? results.type().fromDouble(Math.log(type.abs(fraction)) + power * RealMath.LN_2)
              : results.type().convert(type, Magnitudes.scaled(type, fraction, power));
      results.matrix(number).set(0, 0, isSound() ? result : results.type().fromDouble(Double.NaN));
    }
    requireSound();
  }

  private boolean has(int flags) {
    return (notes.get(0, STATE) & flags) != 0;
  }

  /** Scales n rows, and then n columns, to about 1. */
  private void equilibrate(int n) {
    group.forEach(0, n, i -> notes.set(i, ROW_POWERS, greatest(n, j -> exponent(i, j))));
    group.barrier();
    group.forEach(
        0,
        n,
        j -> {
          int power = greatest(n, i -> exponent(i, j) - rowPower(i));
          notes.set(j, COLUMN_POWERS, power);
          for (int i = 0; i < n; i++) {
            Kernels.unroll(1);
            lu.set(i, j, Magnitudes.scaled(lu.type(), lu.get(i, j), -power - rowPower(i)));
          }
        });
    group.barrier();
  }

  private int exponent(int i, int j) {
    return Magnitudes.exponent(lu.type(), lu.get(i, j));
  }

  private static int greatest(int count, IntUnaryOperator exponent) {
    int most = Magnitudes.NO_EXPONENT;
    for (int k = 0; k < count; k++) {
      Kernels.unroll(1);
      most = Math.max(most, exponent.applyAsInt(k));
    }
    return Magnitudes.orZero(most);
  }

  int rowPower(int row) {
    return notes.get(row, ROW_POWERS);
  }

  /**
   * Finishes a column and a row in each step, as Crout does, so that inner loops store nothing.
   *
   * @return {@link #ODD} or 0
   */
  private int eliminate() {
    DType<T> type = lu.type();
    int m = batch.rows();
    int n = batch.columns();
    int parity = 0;
    for (int step = 0; step < Math.min(m, n); step++) {
      Kernels.unroll(1);
      int k = step;
      int panel = k - k % PANEL;
      if (batch.height().hasPanels() && k == panel && k > 0) {
        Updates.subtractProduct(
            group,
            lu.from(k, k),
            m - k,
            n - k,
            lu.from(k, k - PANEL),
            lu.from(k - PANEL, k),
            PANEL);
      }
      int best = group.argMax(k, m, i -> Magnitudes.sumOfParts(type, update(i, k, panel, k)));
      group.barrier();
      lu.exchangeRows(group, k, best, n);
      notes.exchangeRows(group, k, best, ORDER + 1);
      if (best != k) parity ^= ODD;
      group.barrier();
      T pivot = lu.get(k, k);
      if (!type.isZero(pivot))
        group.forEach(k + 1, m, i -> lu.set(i, k, type.divide(lu.get(i, k), pivot)));
      group.forEach(k + 1, n, j -> update(k, j, panel, k));
      group.barrier();
    }
    return parity;
  }

  /** Applies a range of the steps to an element. */
  private T update(int i, int j, int from, int to) {
    T rest =
        Updates.minusProducts(
            lu.type(), lu.get(i, j), from, to, k -> lu.get(i, k), k -> lu.get(k, j));
    lu.set(i, j, rest);
    return rest;
  }

  /** The flags for factors that come near the ends of their type's range, or leave it. */
  private int range() {
    int limit = Magnitudes.safeLimit(lu.type());
    boolean safe = isWithin(Magnitudes.powerOfTwo(-limit), Magnitudes.powerOfTwo(limit));
    if (!group.anyInStep(!safe)) return 0;
    boolean fits = isWithin(Magnitudes.leastNormal(lu.type()), Double.POSITIVE_INFINITY);
    return (!safe && batch.rows() == batch.columns() ? NEEDS_SCALING : 0)
        | (fits ? 0 : OUT_OF_RANGE);
  }

  /** Whether all elements are below a bound, and each pivot is zero or at least another. */
  private boolean isWithin(double least, double bound) {
    Elements<Double> sizes = (i, j) -> Magnitudes.greaterPart(lu.type(), lu.get(i, j));
    int m = batch.rows();
    int n = batch.columns();
    boolean within =
        group.visit(n, m, (j, i) -> sizes.get(i, j) < bound)
            && group.visit(
                Math.min(m, n), 1, (k, _) -> sizes.get(k, k) >= least || sizes.get(k, k) == 0);
    return !group.any(!within);
  }
}
