package dev.weft.sparse.internal.multigrid;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.products.BlockProduct;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.vectors.Numbers;

/**
 * One matrix A of the hierarchy, with its smoother: steps of block Jacobi, whose lengths make a
 * Chebyshev polynomial in D⁻¹A. On a level that is solved directly, D is all of A.
 *
 * @param scales for each row, the size of the terms that its diagonal element was summed from
 * @param unit the reciprocal of the largest eigenvalue of D⁻¹A, in which steps are measured
 * @param residual a temporary vector, which only blocks need
 */
@Unchecked
record Level<T>(
    BlockArrays<T> a,
    F64Array scales,
    BlockInverses<T> inverses,
    F64Array unit,
    DeviceArray<T> residual) {
  /** A matrix of up to so many rows is solved directly. */
  private static final int MAX_DIRECT = 160;

  /** The eigenvalue's estimate is too low by less than this factor, as a rule. */
  private static final double MARGIN = 1.05;

  /** Its values are still to be computed. */
  static <T> Level<T> of(Owner owner, BlockArrays<T> a) {
    int size = a.rows() <= MAX_DIRECT ? a.rows() : a.height();
    return new Level<>(
        a,
        owner.add(F64Array.uninitialized(owner.device(), a.rows())),
        BlockInverses.of(owner, a, size),
        owner.upload(new double[] {1}),
        owner.zeros(a.values().type(), a.height() > 1 ? a.rows() : 0));
  }

  /** Queues y = M x. */
  static <T> void multiply(BlockArrays<T> m, DeviceArray<T> x, DeviceArray<T> y) {
    BlockProduct.multiply(m, x, (row, product) -> y.store(row, product));
  }

  /** Queues y = b + factor M x. */
  static <T> void multiplyAdd(
      DeviceArray<T> b, double factor, BlockArrays<T> m, DeviceArray<T> x, DeviceArray<T> y) {
    DType<T> type = y.type();
    BlockProduct.multiply(
        m,
        x,
        (row, product) ->
            y.store(row, Numbers.plus(type, b.load(row), type.fromDouble(factor), product)));
  }

  /** The length of a step: the reciprocal of a root of the polynomial of some degree. */
  static double stepLength(int step, int degree) {
    // A higher degree can afford to damp more of the spectrum.
    double lowest = 4.0 / 3 / ((degree + 1) * (degree + 1));
    double root = (1 + lowest + (1 - lowest) * Math.cos(Math.PI * (step + 0.5) / degree)) / 2;
    return 1 / (MARGIN * root);
  }

  boolean isDirect() {
    return a.rows() <= MAX_DIRECT;
  }

  /** A vector of zeros in the current scope. */
  DeviceArray<T> newVector() {
    return DeviceArray.zeros(unit.device(), a.values().type(), a.rows());
  }

  /** Queues the work that computes the smoother from A and the scales. */
  void compute() {
    inverses.compute(a, scales);
    if (!isDirect()) LargestEigenvalue.storeReciprocal(this, unit);
  }

  /** Queues x = D⁻¹b. */
  void solveBlocks(DeviceArray<T> b, DeviceArray<T> x) {
    x.device().forEach(x.length(), row -> x.store(row, inverses.times(row, b)));
  }

  /** Queues a step from zero. */
  void firstStep(double length, DeviceArray<T> b, DeviceArray<T> x) {
    x.device().forEach(x.length(), row -> x.store(row, scaled(length, inverses.times(row, b))));
  }

  /** Queues a step from x, which ends in another vector. */
  void step(double length, DeviceArray<T> b, DeviceArray<T> x, DeviceArray<T> next) {
    DType<T> type = x.type();
    if (a.height() == 1) {
      BlockProduct.multiply(
          a,
          x,
          (row, product) -> {
            T change = type.multiply(inverses.at(row, 0), type.subtract(b.load(row), product));
            next.store(row, type.add(x.load(row), scaled(length, change)));
          });
      return;
    }
    multiplyAdd(b, -1, a, x, residual);
    x.device()
        .forEach(
            x.length(),
            row ->
                next.store(
                    row, type.add(x.load(row), scaled(length, inverses.times(row, residual)))));
  }

  /** In a kernel, a value times a length in the level's unit. */
  T scaled(double length, T value) {
    return Numbers.scale(a.values().type(), value, length * unit.get(0));
  }
}
