package dev.weft.sparse;

/** Hears now and then how a solve is going, on the thread that called it. */
@FunctionalInterface
public interface SolveProgress {
  /**
   * Reports the state. An exception ends the solve, and leaves x as it was.
   *
   * @param iteration the number of iterations so far
   * @param residual the method's own estimate of the relative residual, and at the end the true one
   */
  void report(int iteration, double residual);
}
