package dev.weft.optim.internal.kkt;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.RecordArray;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.LuStatus;
import dev.weft.sparse.lu.SparseCholesky;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Solves with K through the Cholesky factor of its {@link CondensedMatrix}, which needs no choice
 * of pivots and exists only if K has the inertia of a minimum. A few steps of a Krylov method take
 * δ out again.
 */
@Unchecked
final class CondensedFactors {
  /** With less, rounding in C would swamp W. With more, the solves take more steps. */
  private static final double DELTA = 5e-9;

  /** For when rounding swamps W all the same, as it does near an optimum that is very flat. */
  private static final double WIDE_DELTA = 1e-7;

  private static final double SHIFT = 3e-14;

  /** The backward error to reach, and the constraints' beside the variables alone. */
  private static final double TOLERANCE = 1e-10;

  private static final double PRIMAL_TOLERANCE = 1e-8;
  private static final double ROUNDING = 1e-16;

  private static final int MAX_STEPS = 20;

  private final CondensedMatrix matrix;
  private final int n;
  private final LuOptions options;
  private final KktFactors.Counts counts;
  private @Nullable SparseCholesky<Double> cholesky;
  private boolean shifted;

  /** Of a direction's image q, with the residual r and with the last image p. */
  record Products(double qq, double qr, double qp, double pp) {
    Products plus(Products other) {
      return new Products(qq + other.qq, qr + other.qr, qp + other.qp, pp + other.pp);
    }
  }

  /**
   * The largest residuals and unknowns, in the rows of the variables and of the multipliers.
   *
   * @param change of a variable in the last step
   */
  record Sizes(double dual, double primal, double variable, double multiplier, double change) {
    static final Sizes NONE = new Sizes(0, 0, 0, 0, 0);

    static Sizes of(boolean isVariable, double residual, double unknown, double change) {
      return isVariable
          ? new Sizes(Math.abs(residual), 0, Math.abs(unknown), 0, Math.abs(change))
          : new Sizes(0, Math.abs(residual), 0, Math.abs(unknown), 0);
    }

    Sizes max(Sizes other) {
      return new Sizes(
          Math.max(dual, other.dual),
          Math.max(primal, other.primal),
          Math.max(variable, other.variable),
          Math.max(multiplier, other.multiplier),
          Math.max(change, other.change));
    }

    boolean areFinite() {
      return Double.isFinite(dual + primal + variable + multiplier);
    }

    /**
     * A small backward error is not enough. δ errs by its product with the multipliers, which must
     * not excuse the constraints. And where those are nearly dependent, small residuals hide large
     * errors, which show in the next change that the last step's gain predicts.
     */
    boolean areAccurate(Sizes before, double accuracy) {
      double gain = primal == 0 ? 0 : Math.min(1, primal / before.primal);
      return Math.max(dual, primal) <= TOLERANCE * Math.max(variable, multiplier)
          && primal <= PRIMAL_TOLERANCE * variable + ROUNDING * multiplier
          && gain * change <= accuracy * variable + ROUNDING * multiplier;
    }
  }

  CondensedFactors(CondensedMatrix matrix, int n, LuOptions options, KktFactors.Counts counts) {
    this.matrix = matrix;
    this.n = n;
    this.options = options;
    this.counts = counts;
  }

  /** Factors K's present values, and waits. */
  LuStatus factor() {
    LuStatus status = factor(shifted);
    if (status != LuStatus.NOT_DEFINITE || shifted) return status;
    status = factor(true);
    shifted = status == LuStatus.SOLVED;
    return status;
  }

  /** Whether a slight negative curvature could pass unseen. */
  boolean isShifted() {
    return shifted;
  }

  private LuStatus factor(boolean shift) {
    matrix.update(shift ? WIDE_DELTA : DELTA, shift ? SHIFT : 0);
    if (cholesky != null) {
      cholesky.refactor(matrix.values);
    } else {
      try (CsrMatrix<Double> first = matrix.toCsr()) {
        cholesky = SparseCholesky.factor(first, options);
      }
      counts.freshFactorizations++;
    }
    return cholesky.status();
  }

  /**
   * Orthomin: each step minimizes the residual along a new direction and the last one. It waits
   * once a step, and gives false if they do not reach the tolerance.
   */
  boolean solve(F64Array b, F64Array x, double accuracy) {
    Device device = b.device();
    long size = b.length();
    try (var _ = Scope.open()) {
      F64Array r = F64Array.uninitialized(device, size);
      F64Array z = F64Array.uninitialized(device, size);
      F64Array q = F64Array.uninitialized(device, size);
      F64Array lastZ = F64Array.zeros(device, size);
      F64Array p = F64Array.zeros(device, size);
      RecordArray<Products> products = RecordArray.zeros(device, Products.class, 1);
      RecordArray<Sizes> largest = RecordArray.zeros(device, Sizes.class, 1);
      device.forEach(
          size,
          i -> {
            r.set(i, b.get(i) / matrix.norms.get(i));
            x.set(i, 0);
          });
      Sizes before = Sizes.NONE;
      for (int step = 0; step < MAX_STEPS; step++) {
        F64Array variables = z.slice(0, n);
        matrix.condense(r, variables);
        Objects.requireNonNull(cholesky).substitute(variables, variables);
        matrix.expand(r, z);
        device.forEach(size, i -> q.set(i, matrix.scaledRowTimes(i, z)));
        Reduce.all(
            Input.of(products.type(), size, i -> productsOf(q.get(i), r.get(i), p.get(i))),
            Monoid.of(products.type(), new Products(0, 0, 0, 0), Products::plus),
            products);
        device.forEach(
            size,
            i -> {
              Products sums = products.get(0);
              double beta = sums.pp == 0 ? 0 : sums.qp / sums.pp;
              double alpha = sums.qr == 0 ? 0 : sums.qr / (sums.qq - beta * sums.qp);
              p.set(i, q.get(i) - beta * p.get(i));
              lastZ.set(i, z.get(i) - beta * lastZ.get(i));
              z.set(i, alpha * lastZ.get(i));
              x.set(i, x.get(i) + z.get(i));
              r.set(i, r.get(i) - alpha * p.get(i));
            });
        Reduce.all(
            Input.of(largest.type(), size, i -> Sizes.of(i < n, r.get(i), x.get(i), z.get(i))),
            Monoid.of(largest.type(), Sizes.NONE, Sizes::max),
            largest);
        Sizes sizes = largest.get(0);
        if (!sizes.areFinite()) return false;
        if (sizes.areAccurate(before, accuracy)) return true;
        before = sizes;
        counts.refinementSteps++;
      }
      return false;
    }
  }

  private static Products productsOf(double q, double r, double p) {
    return new Products(q * q, q * r, q * p, p * p);
  }
}
