package dev.weft.optim;

import dev.weft.optim.internal.model.Shape;

/**
 * What is fixed about a {@link Problem}. It is immutable, and copies the arrays that it is given.
 *
 * <p>Indices start at 0. A bound of 1e20 or more in size is no bound. Equal bounds fix a variable,
 * or make a constraint an equality. Derivatives at the same place are summed. A wrong length, an
 * index out of range, a start that is not finite, or bounds with no value between them throw {@link
 * IllegalArgumentException}.
 */
public final class ProblemShape {
  final Shape contents;

  private ProblemShape(Shape contents) {
    this.contents = contents;
  }

  /** Variables that start here, so far with no bounds, constraints or second derivatives. */
  public static ProblemShape startingAt(double... start) {
    return new ProblemShape(Shape.startingAt(start));
  }

  /** Sets the bounds of the variables. The start need not lie within them. */
  public ProblemShape withBounds(double[] lower, double[] upper) {
    return new ProblemShape(contents.withBounds(lower, upper));
  }

  /** Sets the constraints by their bounds. Their Jacobian is set after this. */
  public ProblemShape withConstraints(double[] lower, double[] upper) {
    return new ProblemShape(contents.withConstraints(lower, upper));
  }

  /** Sets the constraint and the variable of each first derivative, in any order. */
  public ProblemShape withJacobian(int[] rows, int[] columns) {
    return new ProblemShape(contents.withJacobian(rows, columns));
  }

  /**
   * Sets the two variables of each second derivative, in any order. An entry off the diagonal
   * stands for its mirror image too, so give one of the two. Without this call the solver estimates
   * the second derivatives, and with empty arrays they are zero.
   */
  public ProblemShape withHessian(int[] rows, int[] columns) {
    return new ProblemShape(contents.withHessian(rows, columns, /* estimated= */ 0));
  }

  /** The number of variables. */
  public int variableCount() {
    return contents.variableCount();
  }

  /** The number of constraints. */
  public int constraintCount() {
    return contents.constraintCount();
  }
}
