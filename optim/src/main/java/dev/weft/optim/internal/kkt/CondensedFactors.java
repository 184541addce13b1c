package dev.weft.optim.internal.kkt;

import dev.weft.F64Array;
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
final class CondensedFactors {
  /** With less, rounding in C would swamp W. With more, the solves take more steps. */
  private static final double DELTA = 3e-9;

  /** Raises the diagonal where rounding swamps W all the same, as near a very flat optimum. */
  private static final double SHIFT = 4e-15;

  /** The relative error of the variables at which a solve stops, and one that others follow. */
  private static final double ACCURACY = 1e-9;

  private static final double PASSING_ACCURACY = 1e-5;

  /**
   * Near a degenerate optimum the residuals become small, but the multipliers never settle. A GPU
   * takes so many such solves as they are, which costs it less than the host's analysis for LDLᵀ.
   */
  private static final int MAX_UNSETTLED = 30;

  /** For the same reason, it gives a solve whose residuals are still large more steps. */
  private static final int MAX_RESTARTS = 2;

  private final CondensedMatrix matrix;
  private final boolean isPassing;
  private final LuOptions options;
  private final KktFactors.Counts counts;
  private @Nullable SparseCholesky<Double> cholesky;
  private @Nullable Gcr krylov;
  private boolean shifted;
  private int unsettled;

  CondensedFactors(
      CondensedMatrix matrix, boolean isPassing, LuOptions options, KktFactors.Counts counts) {
    this.matrix = matrix;
    this.isPassing = isPassing;
    this.options = options.withSmallestPivot(0);
    this.counts = counts;
  }

  /** Factors K's present values, and solves. It waits once, if they have a factor. */
  LuStatus factorAndSolve(F64Array b, F64Array x) {
    factor(shifted);
    LuStatus status = solve(b, x);
    if (status != LuStatus.NOT_DEFINITE || shifted) return status;
    factor(true);
    status = solve(b, x);
    shifted = status == LuStatus.SOLVED;
    return status;
  }

  /** Whether K's present values have a factor without the shift, which hides slight curvature. */
  boolean isSurelyDefinite() {
    return !shifted && factor(false).status() == LuStatus.SOLVED;
  }

  LuStatus solve(F64Array b, F64Array x) {
    SparseCholesky<Double> factor = Objects.requireNonNull(cholesky);
    if (krylov == null) krylov = new Gcr(matrix, factor, isPassing ? PASSING_ACCURACY : ACCURACY);
    Gcr.State end = krylov.solve(b, x);
    if (end.steps() == 0) return factor.status();
    counts.refinementSteps += end.steps() - 1;
    boolean persists = isPassing && factor.mode() != ComputeMode.CPU;
    for (int i = 0;
        i < MAX_RESTARTS
            && persists
            && end.sizes().areFinite()
            && !end.sizes().haveSmallResiduals();
        i++) {
      end = krylov.restart(x);
      counts.refinementSteps += end.steps();
    }
    boolean usable =
        end.hasSettled()
            || (persists
                && end.sizes().areFinite()
                && end.sizes().haveSmallResiduals()
                && unsettled++ < MAX_UNSETTLED);
    return usable ? LuStatus.SOLVED : LuStatus.INACCURATE;
  }

  private SparseCholesky<Double> factor(boolean shift) {
    matrix.update(DELTA, shift ? SHIFT : 0);
    if (cholesky != null) {
      cholesky.refactor(matrix.values);
    } else {
      try (CsrMatrix<Double> first = matrix.toCsr()) {
        cholesky = SparseCholesky.factor(first, options);
      }
      counts.freshFactorizations++;
    }
    return cholesky;
  }
}
