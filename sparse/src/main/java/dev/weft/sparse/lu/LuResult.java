package dev.weft.sparse.lu;

import dev.weft.Device;

/** What a solve did. With several right-hand sides, the figures are the worst among them. */
public final class LuResult {
  private final LuStatus status;
  private final Factorization factorization;
  private final int refinementSteps;
  private final double backwardError;
  private final Device data;
  private final Device device;

  LuResult(
      LuStatus status,
      Factorization factorization,
      int refinementSteps,
      double backwardError,
      Device data,
      Device device) {
    this.status = status;
    this.factorization = factorization;
    this.refinementSteps = refinementSteps;
    this.backwardError = backwardError;
    this.data = data;
    this.device = device;
  }

  /** How it ended. */
  public LuStatus status() {
    return status;
  }

  /** Where the pivots came from. */
  public Factorization factorization() {
    return factorization;
  }

  /** Whether the host chose pivots for these values, for whatever reason. */
  public boolean factoredAfresh() {
    return factorization != Factorization.REFACTORED;
  }

  /** The further solves with these factors that refinement took; zero if it was not needed. */
  public int refinementSteps() {
    return refinementSteps;
  }

  /**
   * The largest |b - A x|ᵢ / (‖Aᵢ‖₁ ‖x‖∞ + |bᵢ|) over the rows i, or NaN if there is no x. For a
   * real matrix it is never below the normwise backward error.
   */
  public double backwardError() {
    return backwardError;
  }

  /** The mode that ran, which is never {@link ComputeMode#AUTO}. */
  public ComputeMode mode() {
    return ComputeMode.of(data, device);
  }

  /** Where the refactorization and the solves ran. */
  public Device device() {
    return device;
  }

  @Override
  public String toString() {
    return "%s on %s (%s): %s, %d refinement steps, backward error %s"
        .formatted(status, device, mode(), factorization, refinementSteps, backwardError);
  }
}
