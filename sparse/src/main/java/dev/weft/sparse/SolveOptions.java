package dev.weft.sparse;

import java.util.Objects;

/** The immutable settings of a {@link Solver}. */
public final class SolveOptions {
  private static final SolveOptions DEFAULTS =
      new SolveOptions(1e-8, 10_000, Preconditioner.jacobi(), (_, _) -> {});

  private final double tolerance;
  private final int maxIterations;
  private final Preconditioner preconditioner;
  final SolveProgress progress;

  private SolveOptions(
      double tolerance, int maxIterations, Preconditioner preconditioner, SolveProgress progress) {
    this.tolerance = tolerance;
    this.maxIterations = maxIterations;
    this.preconditioner = Objects.requireNonNull(preconditioner, "preconditioner");
    this.progress = Objects.requireNonNull(progress, "progress");
  }

  /** A tolerance of 1e-8, at most 10,000 iterations, and the Jacobi preconditioner. */
  public static SolveOptions defaults() {
    return DEFAULTS;
  }

  /** Sets the relative residual to reach. With 0, a solve goes as far as rounding lets it. */
  public SolveOptions withTolerance(double tolerance) {
    if (tolerance < 0 || !Double.isFinite(tolerance))
      throw new IllegalArgumentException(
          "The tolerance must be finite and at least 0, not " + tolerance);
    return new SolveOptions(tolerance, maxIterations, preconditioner, progress);
  }

  /** Sets the most iterations in one solve. With 0, a solve only measures the initial guess. */
  public SolveOptions withMaxIterations(int maxIterations) {
    if (maxIterations < 0)
      throw new IllegalArgumentException(
          "The iteration limit must be at least 0, not " + maxIterations);
    return new SolveOptions(tolerance, maxIterations, preconditioner, progress);
  }

  /** Sets the preconditioner. */
  public SolveOptions withPreconditioner(Preconditioner preconditioner) {
    return new SolveOptions(tolerance, maxIterations, preconditioner, progress);
  }

  /** Sets a listener. It changes neither the iterates nor their number. */
  public SolveOptions withProgress(SolveProgress progress) {
    return new SolveOptions(tolerance, maxIterations, preconditioner, progress);
  }

  /** The relative residual to reach. */
  public double tolerance() {
    return tolerance;
  }

  /** The most iterations in one solve. */
  public int maxIterations() {
    return maxIterations;
  }

  /** The preconditioner. */
  public Preconditioner preconditioner() {
    return preconditioner;
  }
}
