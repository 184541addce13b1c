package dev.weft.optim.internal.model;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import java.util.Arrays;

/** A problem whose objective and constraints are scaled down to modest gradients at the start. */
@Unchecked
public final class ScaledProblem implements Nlp {
  private static final double MAX_GRADIENT = 100;
  private static final double MIN_SCALE = 1e-8;

  public final double objectiveScale;
  public final double[] rowScales;
  public final F64Array deviceRowScales;
  private final Nlp problem;
  private final Shape shape;
  private final I32Array jacobianRows;

  public ScaledProblem(Nlp problem, double[] start, boolean enabled) {
    this.problem = problem;
    Shape given = problem.shape();
    Device device = problem.device();
    double[] largest = new double[given.constraintCount()];
    double steepest = 0;
    if (enabled) {
      F64Array x = F64Array.of(device, start);
      F64Array gradient = F64Array.zeros(device, start.length);
      F64Array jacobian = F64Array.zeros(device, given.jacobian.count());
      problem.gradient(x, gradient);
      problem.jacobian(x, jacobian);
      steepest = Arrays.stream(gradient.toArray()).map(Math::abs).max().orElse(0);
      double[] entries = jacobian.toArray();
      for (int k = 0; k < entries.length; k++) {
        int row = given.jacobian.rows[k];
        largest[row] = Math.max(largest[row], Math.abs(entries[k]));
      }
    }
    objectiveScale = scaleFor(steepest);
    rowScales = Arrays.stream(largest).map(ScaledProblem::scaleFor).toArray();
    deviceRowScales = F64Array.of(device, rowScales);
    jacobianRows = I32Array.of(device, given.jacobian.rows);
    shape = given.withConstraints(scaled(given.constraints.lower), scaled(given.constraints.upper));
  }

  @Override
  public Device device() {
    return problem.device();
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public boolean isRecordable() {
    return problem.isRecordable();
  }

  @Override
  public void objective(F64Array x, F64Array value) {
    problem.objective(x, value);
    Vectors.scale(value, objectiveScale);
  }

  @Override
  public void gradient(F64Array x, F64Array gradient) {
    problem.gradient(x, gradient);
    Vectors.scale(gradient, objectiveScale);
  }

  @Override
  public void constraints(F64Array x, F64Array values) {
    problem.constraints(x, values);
    scaleRows(values);
  }

  @Override
  public void jacobian(F64Array x, F64Array values) {
    problem.jacobian(x, values);
    device()
        .forEach(
            values.length(),
            k -> values.set(k, deviceRowScales.get(jacobianRows.get(k)) * values.get(k)));
  }

  @Override
  public void hessian(F64Array x, double weight, F64Array multipliers, F64Array values) {
    try (F64Array scaled = multipliers.copy()) {
      scaleRows(scaled);
      problem.hessian(x, objectiveScale * weight, scaled, values);
    }
  }

  public double[] scaled(double[] rows) {
    double[] scaled = new double[rows.length];
    Arrays.setAll(scaled, row -> rows[row] * rowScales[row]);
    return scaled;
  }

  private void scaleRows(F64Array values) {
    device()
        .forEach(
            values.length(), row -> values.set(row, deviceRowScales.get(row) * values.get(row)));
  }

  /** A gradient that is not finite is reported later, by the solver. */
  private static double scaleFor(double gradient) {
    return gradient > MAX_GRADIENT ? Math.max(MIN_SCALE, MAX_GRADIENT / gradient) : 1;
  }
}
