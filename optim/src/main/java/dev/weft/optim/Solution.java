package dev.weft.optim;

import dev.weft.Device;
import dev.weft.sparse.lu.ComputeMode;
import java.util.Arrays;

/**
 * Where an optimization ended, whatever its status, in the problem's own units. At an optimum ∇f +
 * Jᵀλ + z = 0, so a multiplier is negative on a lower bound and positive on an upper one. Accessors
 * give copies.
 */
public final class Solution {
  private final SolutionStatus status;
  private final double objective;
  private final double violation;
  private final double[] variables;
  private final double[] constraints;
  private final double[] multipliers;
  private final double[] boundMultipliers;
  private final Run.Totals totals;

  Solution(
      SolutionStatus status,
      double objective,
      double violation,
      double[] variables,
      double[] constraints,
      double[] multipliers,
      double[] boundMultipliers,
      Run run) {
    this.status = status;
    this.objective = objective;
    this.violation = violation;
    this.variables = variables;
    this.constraints = constraints;
    this.multipliers = multipliers;
    this.boundMultipliers = boundMultipliers;
    totals = run.totals();
  }

  /** How it ended. */
  public SolutionStatus status() {
    return status;
  }

  /** f(x). */
  public double objective() {
    return objective;
  }

  /** The most by which a variable or a constraint is outside its bounds. */
  public double violation() {
    return violation;
  }

  /** x. */
  public double[] variables() {
    return variables.clone();
  }

  /** c(x). */
  public double[] constraints() {
    return constraints.clone();
  }

  /** λ, one for each constraint. */
  public double[] multipliers() {
    return multipliers.clone();
  }

  /** z, one for each variable. */
  public double[] boundMultipliers() {
    return boundMultipliers.clone();
  }

  /** The steps taken, those of restorations included. */
  public int iterations() {
    return totals.iterations();
  }

  /** The matrices that were factored. Regularization can make that several in one iteration. */
  public int factorizations() {
    return totals.factorizations();
  }

  /** How many of those needed new pivots from the host. */
  public int freshFactorizations() {
    return totals.freshFactorizations();
  }

  /** The steps of refinement in all linear solves. */
  public int refinementSteps() {
    return totals.refinementSteps();
  }

  /** How often the line search failed, and feasibility had to be restored. */
  public int restorations() {
    return totals.restorations();
  }

  /** The mode that ran, which is never {@link ComputeMode#AUTO}. */
  public ComputeMode mode() {
    return totals.mode();
  }

  /** Where the linear systems were refactored and solved. */
  public Device device() {
    return totals.device();
  }

  @Override
  public String toString() {
    return "%s after %d iterations on %s (%s): objective %s, violation %s"
        .formatted(status, iterations(), device(), mode(), objective, violation);
  }

  void checkFits(ProblemShape shape) {
    if (variables.length != shape.variableCount() || constraints.length != shape.constraintCount())
      throw new IllegalArgumentException(
          "The warm start has %d variables and %d constraints, but the problem has %d and %d"
              .formatted(
                  variables.length,
                  constraints.length,
                  shape.variableCount(),
                  shape.constraintCount()));
    if (!Arrays.stream(Vectors.concat(variables, multipliers, boundMultipliers))
        .allMatch(Double::isFinite))
      throw new IllegalArgumentException("The warm start holds numbers that are not finite");
  }
}
