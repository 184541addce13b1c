package dev.weft.optim.internal.model;

import dev.weft.Device;
import dev.weft.F64Array;

/**
 * A nonlinear program on the solver's device. The methods are those of {@code RecordableProblem},
 * and each sets all of its output.
 */
public interface Nlp {
  Device device();

  Shape shape();

  /** Whether its methods may be recorded in a graph. */
  boolean isRecordable();

  void objective(F64Array x, F64Array value);

  void gradient(F64Array x, F64Array gradient);

  void constraints(F64Array x, F64Array values);

  void jacobian(F64Array x, F64Array values);

  void hessian(F64Array x, double weight, F64Array multipliers, F64Array values);
}
