package dev.weft.bench;

/** A workload's result differs from its reference, so its time would mean nothing. */
final class WrongResultException extends RuntimeException {
  private static final long serialVersionUID = 1;

  WrongResultException(String message) {
    super(message);
  }

  static void requireClose(long index, double actual, double expected, double tolerance) {
    if (!(Math.abs(actual - expected) <= tolerance))
      throw new WrongResultException("element " + index + " is " + actual + ", not " + expected);
  }
}
