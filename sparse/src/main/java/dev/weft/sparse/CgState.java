package dev.weft.sparse;

/**
 * The scalars of conjugate gradients, which stay on the device. Once the phase is not {@link
 * #RUNNING}, no kernel changes them or the iterate.
 *
 * @param rho r times the preconditioned r
 * @param curvature p times A p
 * @param norm the norm of r, as the recurrence has it
 */
record CgState(
    int phase,
    int iterations,
    double rho,
    double curvature,
    double alpha,
    double beta,
    double norm) {
  // A record on a device cannot hold an enum.
  static final int RUNNING = 0;
  static final int REACHED_TARGET = 1;
  static final int BROKE_DOWN = 2;
  static final int NOT_FINITE = 3;

  static CgState start(int iterations, double rho, double norm) {
    return new CgState(phaseAfter(0, rho), iterations, rho, 0, 0, 0, norm);
  }

  boolean isRunning() {
    return phase == RUNNING;
  }

  CgState withCurvature(double next) {
    int nextPhase =
        Double.isFinite(rho / next) || next == 0 ? phaseAfter(curvature, next) : NOT_FINITE;
    return new CgState(nextPhase, iterations, rho, next, rho / next, beta, norm);
  }

  CgState afterStep(double nextRho, double nextNorm, double target) {
    int nextPhase = nextNorm <= target ? REACHED_TARGET : phaseAfter(rho, nextRho);
    return new CgState(
        nextPhase, iterations + 1, nextRho, curvature, alpha, nextRho / rho, nextNorm);
  }

  /** A definite form, positive or negative, never gives zero and never changes its sign. */
  private static int phaseAfter(double previous, double next) {
    if (!Double.isFinite(next)) return NOT_FINITE;
    return (next > 0 && previous >= 0) || (next < 0 && previous <= 0) ? RUNNING : BROKE_DOWN;
  }
}
