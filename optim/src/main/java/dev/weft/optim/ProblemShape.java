package dev.weft.optim;

import java.util.Arrays;

/**
 * What is fixed about a {@link Problem}. It is immutable, and copies the arrays that it is given.
 *
 * <p>Indices start at 0. A bound of 1e20 or more in size is no bound. Equal bounds fix a variable,
 * or make a constraint an equality. Derivatives at the same place are summed.
 */
public final class ProblemShape {
  private static final double NO_BOUND = 1e20;

  final double[] start;
  final Range variables;
  final Range constraints;
  final Places jacobian;
  final Places hessian;

  static final class Range {
    final double[] lower;
    final double[] upper;

    private Range(String what, double[] lower, double[] upper) {
      checkLength("upper bounds", upper.length, lower.length);
      this.lower = Arrays.stream(lower).map(Range::widen).toArray();
      this.upper = Arrays.stream(upper).map(Range::widen).toArray();
      for (int i = 0; i < lower.length; i++) {
        if (!(lower[i] <= upper[i] && lower[i] < NO_BOUND && upper[i] > -NO_BOUND))
          throw new IllegalArgumentException(
              "No value of " + what + " " + i + " lies from " + lower[i] + " to " + upper[i]);
      }
    }

    /** How far the values are outside, at most. */
    double violation(double[] values) {
      double worst = 0;
      for (int i = 0; i < values.length; i++)
        worst = Math.max(worst, Math.max(lower[i] - values[i], values[i] - upper[i]));
      return worst;
    }

    private static double widen(double bound) {
      return Math.abs(bound) >= NO_BOUND ? bound * Double.POSITIVE_INFINITY : bound;
    }
  }

  static final class Places {
    private static final Places NONE = new Places("", new int[0], new int[0], 0, 0);

    final int[] rows;
    final int[] columns;

    private Places(String what, int[] rows, int[] columns, int height, int width) {
      checkLength("columns of the " + what, columns.length, rows.length);
      this.rows = rows.clone();
      this.columns = columns.clone();
      for (int k = 0; k < rows.length; k++) {
        if (rows[k] < 0 || rows[k] >= height || columns[k] < 0 || columns[k] >= width)
          throw new IllegalArgumentException(
              "Entry %d of the %s is at (%d, %d), outside %d x %d"
                  .formatted(k, what, rows[k], columns[k], height, width));
      }
    }

    int count() {
      return rows.length;
    }
  }

  private ProblemShape(
      double[] start, Range variables, Range constraints, Places jacobian, Places hessian) {
    this.start = start;
    this.variables = variables;
    this.constraints = constraints;
    this.jacobian = jacobian;
    this.hessian = hessian;
  }

  /** Variables that start here, so far with no bounds, constraints or second derivatives. */
  public static ProblemShape startingAt(double... start) {
    for (int i = 0; i < start.length; i++) {
      if (!Double.isFinite(start[i]))
        throw new IllegalArgumentException("Variable " + i + " starts at " + start[i]);
    }
    Range free =
        new Range(
            "variable",
            Vectors.filled(start.length, -NO_BOUND),
            Vectors.filled(start.length, NO_BOUND));
    Range none = new Range("constraint", new double[0], new double[0]);
    return new ProblemShape(start.clone(), free, none, Places.NONE, Places.NONE);
  }

  /** Sets the bounds of the variables. The start need not lie within them. */
  public ProblemShape withBounds(double[] lower, double[] upper) {
    checkLength("lower bounds", lower.length, variableCount());
    return new ProblemShape(
        start, new Range("variable", lower, upper), constraints, jacobian, hessian);
  }

  /** Sets the constraints by their bounds. Their Jacobian is set after this. */
  public ProblemShape withConstraints(double[] lower, double[] upper) {
    Range range = new Range("constraint", lower, upper);
    return new ProblemShape(start, variables, range, jacobian, hessian)
        .withJacobian(jacobian.rows, jacobian.columns);
  }

  /** Sets the constraint and the variable of each first derivative, in any order. */
  public ProblemShape withJacobian(int[] rows, int[] columns) {
    Places places = new Places("Jacobian", rows, columns, constraintCount(), variableCount());
    return new ProblemShape(start, variables, constraints, places, hessian);
  }

  /**
   * Sets the two variables of each second derivative, in any order. An entry off the diagonal
   * stands for its mirror image too, so give one of the two.
   */
  public ProblemShape withHessian(int[] rows, int[] columns) {
    Places places = new Places("Hessian", rows, columns, variableCount(), variableCount());
    return new ProblemShape(start, variables, constraints, jacobian, places);
  }

  /** The number of variables. */
  public int variableCount() {
    return start.length;
  }

  /** The number of constraints. */
  public int constraintCount() {
    return constraints.lower.length;
  }

  private static void checkLength(String what, int length, int expected) {
    if (length != expected)
      throw new IllegalArgumentException("There are " + length + " " + what + ", not " + expected);
  }
}
