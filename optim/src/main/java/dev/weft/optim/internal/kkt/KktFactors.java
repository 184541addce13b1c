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
  private int refusals;

  /**
   * @param values of the matrix's pattern, which it reads at each factorization
   * @param manySides whether solves have several right-hand sides, which LDLᵀ takes together
   * @param isPassing whether more steps follow each one, which mend its error
   */
  public KktFactors(
      KktMatrix matrix,
      F64Array values,
      boolean manySides,
      boolean isPassing,
      LuOptions options,
      Counts counts) {
    this.counts = counts;
    int n = matrix.variableCount();
    indefinite = new IndefiniteFactors(matrix.pattern, values, n, options, counts);
    if (!manySides
        && n > 0
        && matrix.host.rows() >= LEAST_CONDENSED_ROWS
        && CondensedMatrix.isSparse(matrix.host, n)) {
      CondensedMatrix smaller = new CondensedMatrix(matrix.host, matrix.pattern, values, n);
      condensed = new CondensedFactors(smaller, isPassing, options, counts);
    }
  }

  /** Factors the present values, solves, and waits. Only {@code UP} comes with a solution. */
  public Curvature factorAndSolve(F64Array b, F64Array x) {
    counts.factorizations++;
    if (condensed != null) {
      LuStatus status = condensed.factorAndSolve(b, x);
      if (status == LuStatus.SOLVED) return Curvature.UP;
      if (status == LuStatus.INACCURATE)
        return solveAgain(b, x) ? Curvature.UP : Curvature.SINGULAR;
      if (status == LuStatus.NOT_DEFINITE && ++refusals % CHECKED_EVERY != 0) return Curvature.DOWN;
    }
    Curvature found = factorWhole();
    return found == Curvature.UP && !indefinite.solve(b, x) ? Curvature.SINGULAR : found;
  }

  /** After a factorization that gave {@code UP}. False if the solution is of no use. */
  public boolean solve(F64Array b, F64Array x) {
    if (condensed == null) return indefinite.solve(b, x);
    return condensed.solve(b, x) == LuStatus.SOLVED || solveAgain(b, x);
  }

  /** Factors the present values, for an answer that matters more than the time. */
  public boolean curvesDown() {
    counts.factorizations++;
    return (condensed == null || !condensed.isSurelyDefinite()) && factorWhole() == Curvature.DOWN;
  }

  private boolean solveAgain(F64Array b, F64Array x) {
    condensed = null;
    return factorWhole() == Curvature.UP && indefinite.solve(b, x);
  }

  private Curvature factorWhole() {
    Curvature found = indefinite.factor();
    if (found == Curvature.UP) condensed = null;
    return found;
  }
}
