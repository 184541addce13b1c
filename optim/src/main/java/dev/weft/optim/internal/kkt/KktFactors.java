package dev.weft.optim.internal.kkt;

import dev.weft.F64Array;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.LuStatus;
import org.jspecify.annotations.Nullable;

/**
 * The factors of one sequence of KKT systems, freed by their scope. A large system is condensed,
 * which is several times faster. LDLᵀ takes the others, and all from the first that the condensed
 * form fails on.
 */
public final class KktFactors {
  /** The work of all the sequences of one solve. */
  public static final class Counts {
    public int factorizations;
    public int freshFactorizations;
    public int refinementSteps;
  }

  /** What a system's eigenvalues say of the point. */
  public enum Curvature {
    /** Just one negative eigenvalue for each constraint, as near a minimum. */
    UP,
    DOWN,
    /** Too few negative ones, or some too near to zero to count. */
    SINGULAR,
    NOT_FINITE
  }

  private static final int LEAST_CONDENSED_ROWS = 2000;

  /** Nearly dependent constraints can make it look indefinite, so LDLᵀ checks one in so many. */
  private static final int CHECKED_EVERY = 25;

  private final Counts counts;
  private final IndefiniteFactors indefinite;
  private @Nullable CondensedFactors condensed;
  private boolean isCondensed;
  private int refusals;

  /**
   * @param values of the matrix's pattern, which it reads at each {@link #factor}
   * @param manySides whether solves have several right-hand sides, which LDLᵀ takes together
   */
  public KktFactors(
      KktMatrix matrix, F64Array values, boolean manySides, LuOptions options, Counts counts) {
    this.counts = counts;
    int n = matrix.variableCount();
    indefinite = new IndefiniteFactors(matrix.pattern, values, n, options, counts);
    if (!manySides
        && n > 0
        && matrix.host.rows() >= LEAST_CONDENSED_ROWS
        && CondensedMatrix.isSparse(matrix.host, n)) {
      CondensedMatrix smaller = new CondensedMatrix(matrix.host, matrix.pattern, values, n);
      condensed = new CondensedFactors(smaller, n, options, counts);
    }
  }

  /**
   * Factors the present values, and waits.
   *
   * @param certain whether the answer matters more than the time
   */
  public Curvature factor(boolean certain) {
    counts.factorizations++;
    isCondensed = false;
    if (condensed == null) return indefinite.factor();
    LuStatus status = condensed.factor();
    if (status == LuStatus.SOLVED && !(certain && condensed.isShifted())) {
      isCondensed = true;
      return Curvature.UP;
    }
    if (status == LuStatus.NOT_DEFINITE && !certain && ++refusals % CHECKED_EVERY != 0)
      return Curvature.DOWN;
    Curvature found = indefinite.factor();
    if (found == Curvature.UP) condensed = null;
    return found;
  }

  /**
   * After a factorization that gave {@code UP}. False if the solution is of no use.
   *
   * @param isPassing whether more steps follow, which mend this one's error
   */
  public boolean solve(F64Array b, F64Array x, boolean isPassing) {
    if (isCondensed && condensed != null) {
      if (condensed.solve(b, x, isPassing)) return true;
      condensed = null;
      if (indefinite.factor() != Curvature.UP) return false;
    }
    return indefinite.solve(b, x);
  }
}
