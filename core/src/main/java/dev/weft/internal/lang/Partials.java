package dev.weft.internal.lang;

/**
 * A function that a kernel differentiates in place, with {@link Intrinsics#differentiate}, and what
 * takes its derivatives. Its variables are numbered from 0, in the order in which its code first
 * names them. All numbers that these methods get are constants of the kernel.
 */
public interface Partials {
  /** The most variables of one function. */
  int MAX_VARIABLES = 64;

  /** The function. It makes its variables with {@link Intrinsics#variable}. */
  double value();

  /** Called for each variable, if the order is at least 1. */
  default void first(int variable, double derivative) {}

  /**
   * Called, if the order is 2, for each pair whose derivative is not zero by the form of the code.
   *
   * @param pair counts these calls
   * @param column at most {@code row}
   */
  default void second(int pair, int row, int column, double derivative) {}
}
