package dev.weft.optim;

import java.util.Locale;

/** A derivative that disagrees with finite differences. */
public final class DerivativeMismatch {
  /** Which of a problem's methods gave it. */
  public enum Derivative {
    /** The gradient, which has the one row 0. */
    GRADIENT,
    /** The Jacobian. */
    JACOBIAN,
    /**
     * The Hessian's lower triangle. It is compared with the first derivatives, so mend those first.
     */
    HESSIAN
  }

  private final Derivative derivative;
  private final int row;
  private final int column;
  private final double given;
  private final double estimate;

  DerivativeMismatch(Derivative derivative, int row, int column, double given, double estimate) {
    this.derivative = derivative;
    this.row = row;
    this.column = column;
    this.given = given;
    this.estimate = estimate;
  }

  /** Which derivative it is. */
  public Derivative derivative() {
    return derivative;
  }

  /** The constraint, or for the Hessian the second variable. */
  public int row() {
    return row;
  }

  /** The variable. */
  public int column() {
    return column;
  }

  /** What the problem gave, which is zero where it has no entry. */
  public double given() {
    return given;
  }

  /** What finite differences give. */
  public double estimate() {
    return estimate;
  }

  @Override
  public String toString() {
    return "%s (%d, %d) is %s, but differences give %s"
        .formatted(derivative.name().toLowerCase(Locale.ROOT), row, column, given, estimate);
  }
}
