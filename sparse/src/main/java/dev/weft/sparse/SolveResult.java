package dev.weft.sparse;

import dev.weft.Device;

/** What happened in a solve. */
public final class SolveResult {
  private final SolveStatus status;
  private final int iterations;
  private final double residual;
  private final Device device;

  SolveResult(SolveStatus status, int iterations, double residual, Device device) {
    this.status = status;
    this.iterations = iterations;
    this.residual = residual;
    this.device = device;
  }

  /** Why it ended. */
  public SolveStatus status() {
    return status;
  }

  /** The number of times that x was updated. */
  public int iterations() {
    return iterations;
  }

  /** The 2-norm of b - A x over that of b, computed in f64 from the final x. It is 0 if b is. */
  public double residual() {
    return residual;
  }

  /** Where it ran. */
  public Device device() {
    return device;
  }

  @Override
  public String toString() {
    return status + " after " + iterations + " iterations on " + device + ", residual " + residual;
  }
}
