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
import dev.weft.sparse.lu.ComputeMode;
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
  private static final double DELTA = 3e-9;

  /** Raises the diagonal where rounding swamps W all the same, as near a very flat optimum. */
  private static final double SHIFT = 4e-15;

  /** The backward error to reach, and the constraints' beside the variables alone. */
  private static final double TOLERANCE = 1e-10;

  private static final double PRIMAL_TOLERANCE = 1e-8;
  private static final double ROUNDING = 1e-16;

  /** The relative error of the variables at which a solve stops, and one that others follow. */
  private static final double ACCURACY = 1e-9;

  private static final double PASSING_ACCURACY = 1e-5;

  private static final int MAX_STEPS = 30;

  /**
   * Near a degenerate optimum the residuals become small, but the multipliers never settle. A GPU
   * takes so many such solves as they are, which costs it less than the host's analysis for LDLᵀ.
   */
  private static final int MAX_UNSETTLED = 30;

  private final CondensedMatrix matrix;
  private final int n;
  private final LuOptions options;
  private final KktFactors.Counts counts;
  private @Nullable SparseCholesky<Double> cholesky;
  private boolean shifted;
  private int unsettled;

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

    /** δ errs by its product with the multipliers, which must not excuse the constraints. */
    boolean haveSmallResiduals() {
      return Math.max(dual, primal) <= TOLERANCE * Math.max(variable, multiplier)
          && primal <= PRIMAL_TOLERANCE * variable + ROUNDING * multiplier;
    }

    /**
     * Where constraints are nearly dependent, small residuals hide large errors. They show in the
     * next change that the last step's gain predicts.
     */
    boolean haveSettled(Sizes before, double accuracy) {
      double gain = primal == 0 ? 0 : Math.min(1, primal / before.primal);
      return gain * change <= accuracy * variable + ROUNDING * multiplier;
    }
  }

  CondensedFactors(CondensedMatrix matrix, int n, LuOptions options, KktFactors.Counts counts) {
    this.matrix = matrix;
    this.n = n;
    this.options = options.withSmallestPivot(0);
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
    matrix.update(DELTA, shift ? SHIFT : 0);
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
   * The generalized conjugate residual method: each step minimizes the residual along all
   * directions so far. It waits once a step, and gives false if they do not reach the tolerance.
   */
  boolean solve(F64Array b, F64Array x, boolean isPassing) {
    Device device = b.device();
    long size = b.length();
    double accuracy = isPassing ? PASSING_ACCURACY : ACCURACY;
    try (var _ = Scope.open()) {
      F64Array directions = F64Array.uninitialized(device, MAX_STEPS, size);
      // The directions' products with K, which are made orthonormal.
      F64Array images = F64Array.uninitialized(device, MAX_STEPS, size);
      F64Array both = F64Array.uninitialized(device, 2, size);
      F64Array r = both.select(0, 0);
      F64Array q = both.select(0, 1);
      F64Array z = F64Array.uninitialized(device, size);
      F64Array sums = F64Array.uninitialized(device, 2);
      RecordArray<Sizes> largest = RecordArray.zeros(device, Sizes.class, 1);
      device.forEach(
          size,
          i -> {
            r.set(i, b.get(i) / matrix.norms.get(i));
            x.set(i, 0);
          });
      Sizes before = Sizes.NONE;
      for (int step = 0; step < MAX_STEPS; step++) {
        int latest = step;
        F64Array variables = z.slice(0, n);
        matrix.condense(r, variables);
        Objects.requireNonNull(cholesky).substitute(variables, variables);
        matrix.expand(r, z);
        device.forEach(size, i -> q.set(i, matrix.scaledRowTimes(i, z)));
        if (step > 0) orthogonalize(images.slice(0, step), directions, q, z);
        Gram.of(q.reshape(1, size), both, sums);
        device.forEach(
            size,
            i -> {
              double scale = sums.get(1) == 0 ? 0 : 1 / Math.sqrt(sums.get(1));
              double length = sums.get(0) * scale;
              images.set(latest, i, q.get(i) * scale);
              directions.set(latest, i, z.get(i) * scale);
              z.set(i, length * scale * z.get(i));
              x.set(i, x.get(i) + z.get(i));
              r.set(i, r.get(i) - length * scale * q.get(i));
            });
        Reduce.all(
            Input.of(largest.type(), size, i -> Sizes.of(i < n, r.get(i), x.get(i), z.get(i))),
            Monoid.of(largest.type(), Sizes.NONE, Sizes::max),
            largest);
        Sizes sizes = largest.get(0);
        if (!sizes.areFinite()) return false;
        if (sizes.haveSmallResiduals() && sizes.haveSettled(before, accuracy)) return true;
        before = sizes;
        counts.refinementSteps++;
      }
      return isPassing
          && ComputeMode.of(device, device) == ComputeMode.GPU
          && before.haveSmallResiduals()
          && unsettled++ < MAX_UNSETTLED;
    }
  }

  /** Takes the earlier images out of q, and their directions out of z. */
  private static void orthogonalize(F64Array images, F64Array directions, F64Array q, F64Array z) {
    F64Array shares = F64Array.uninitialized(q.device(), images.extent(0));
    Gram.of(q.reshape(1, q.length()), images, shares);
    q.device()
        .forEach(
            q.length(),
            i -> {
              double image = q.get(i);
              double direction = z.get(i);
              for (int k = 0; k < shares.length(); k++) {
                image -= shares.get(k) * images.get(k, i);
                direction -= shares.get(k) * directions.get(k, i);
              }
              q.set(i, image);
              z.set(i, direction);
            });
  }
}
