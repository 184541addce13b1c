package dev.weft.optim.internal.model;

import java.util.Arrays;

/** The checked contents of a {@code ProblemShape}. Nobody writes its arrays. */
public final class Shape {
  private static final double NO_BOUND = 1e20;

  public final double[] start;
  public final Bounds variables;
  public final Bounds constraints;
  public final Coordinates jacobian;
  public final Coordinates hessian;

  /** How many of the first variables have second derivatives that the solver must estimate. */
  public final int estimated;

  /** A lower and an upper bound for each of some values, which are infinite where there is none. */
  public static final class Bounds {
    public final double[] lower;
    public final double[] upper;

    private Bounds(String what, double[] lower, double[] upper) {
      checkLength("upper bounds", upper.length, lower.length);
      this.lower = Arrays.stream(lower).map(Bounds::widen).toArray();
      this.upper = Arrays.stream(upper).map(Bounds::widen).toArray();
      for (int i = 0; i < lower.length; i++) {
        if (!(lower[i] <= upper[i] && lower[i] < NO_BOUND && upper[i] > -NO_BOUND))
          throw new IllegalArgumentException(
              "No value of " + what + " " + i + " lies from " + lower[i] + " to " + upper[i]);
      }
    }

    /** How far the values are outside, at most. */
    public double violation(double[] values) {
      double worst = 0;
      for (int i = 0; i < values.length; i++)
        worst = Math.max(worst, Math.max(lower[i] - values[i], values[i] - upper[i]));
      return worst;
    }

    private static double widen(double bound) {
      return Math.abs(bound) >= NO_BOUND ? bound * Double.POSITIVE_INFINITY : bound;
    }
  }

  /** The row and the column of each derivative, in the order in which the problem gives them. */
  public static final class Coordinates {
    private static final Coordinates NONE = new Coordinates("", new int[0], new int[0], 0, 0);

    public final int[] rows;
    public final int[] columns;

    private Coordinates(String what, int[] rows, int[] columns, int height, int width) {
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

    public int count() {
      return rows.length;
    }
  }

  private Shape(
      double[] start,
      Bounds variables,
      Bounds constraints,
      Coordinates jacobian,
      Coordinates hessian,
      int estimated) {
    this.start = start;
    this.variables = variables;
    this.constraints = constraints;
    this.jacobian = jacobian;
    this.hessian = hessian;
    this.estimated = estimated;
  }

  public static Shape startingAt(double... start) {
    for (int i = 0; i < start.length; i++) {
      if (!Double.isFinite(start[i]))
        throw new IllegalArgumentException("Variable " + i + " starts at " + start[i]);
    }
    Bounds free =
        new Bounds(
            "variable",
            Vectors.filled(start.length, -NO_BOUND),
            Vectors.filled(start.length, NO_BOUND));
    Bounds none = new Bounds("constraint", new double[0], new double[0]);
    return new Shape(start.clone(), free, none, Coordinates.NONE, Coordinates.NONE, start.length);
  }

  public Shape withBounds(double[] lower, double[] upper) {
    checkLength("lower bounds", lower.length, variableCount());
    return new Shape(
        start, new Bounds("variable", lower, upper), constraints, jacobian, hessian, estimated);
  }

  public Shape withConstraints(double[] lower, double[] upper) {
    Bounds range = new Bounds("constraint", lower, upper);
    return new Shape(start, variables, range, jacobian, hessian, estimated)
        .withJacobian(jacobian.rows, jacobian.columns);
  }

  public Shape withJacobian(int[] rows, int[] columns) {
    Coordinates places =
        new Coordinates("Jacobian", rows, columns, constraintCount(), variableCount());
    return new Shape(start, variables, constraints, places, hessian, estimated);
  }

  public Shape withHessian(int[] rows, int[] columns, int estimated) {
    Coordinates places =
        new Coordinates("Hessian", rows, columns, variableCount(), variableCount());
    return new Shape(start, variables, constraints, jacobian, places, estimated);
  }

  public int variableCount() {
    return start.length;
  }

  public int constraintCount() {
    return constraints.lower.length;
  }

  private static void checkLength(String what, int length, int expected) {
    if (length != expected)
      throw new IllegalArgumentException("There are " + length + " " + what + ", not " + expected);
  }
}
