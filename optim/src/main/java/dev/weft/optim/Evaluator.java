package dev.weft.optim;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.optim.internal.model.Nlp;
import dev.weft.optim.internal.model.Shape;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * A user's problem as the solver's device sees it. Vectors are copied if the problem is elsewhere.
 *
 * @param lend gives a vector in the problem's form
 * @param collect copies a lent vector back
 */
record Evaluator<V>(
    Problem<V> problem,
    Shape shape,
    Device device,
    Function<F64Array, V> lend,
    BiConsumer<F64Array, V> collect)
    implements Nlp {

  static Nlp of(HostProblem problem, Device device) {
    return new Evaluator<>(
        problem, problem.shape().contents, device, F64Array::toArray, F64Array::copyFrom);
  }

  static Nlp of(DeviceProblem problem, Device device) {
    Device own = problem.device();
    if (own.equals(device))
      return new Evaluator<>(problem, problem.shape().contents, device, x -> x, (_, _) -> {});
    return new Evaluator<>(
        problem, problem.shape().contents, device, x -> x.copyTo(own), F64Array::copyFrom);
  }

  @Override
  public boolean isRecordable() {
    return problem instanceof RecordableProblem own && own.device().equals(device);
  }

  @Override
  public void objective(F64Array x, F64Array value) {
    try (var _ = Scope.open()) {
      if (isRecordable()) ((RecordableProblem) problem).objective(x, value);
      else value.fill(problem.objective(lend.apply(x)));
    }
  }

  @Override
  public void gradient(F64Array x, F64Array gradient) {
    evaluate(x, gradient, problem::gradient);
  }

  @Override
  public void constraints(F64Array x, F64Array values) {
    evaluate(x, values, problem::constraints);
  }

  @Override
  public void jacobian(F64Array x, F64Array values) {
    evaluate(x, values, problem::jacobian);
  }

  @Override
  public void hessian(F64Array x, double weight, F64Array multipliers, F64Array values) {
    evaluate(x, values, (at, out) -> problem.hessian(at, weight, lend.apply(multipliers), out));
  }

  private void evaluate(F64Array x, F64Array output, BiConsumer<V, V> function) {
    if (output.length() == 0) return;
    try (var _ = Scope.open()) {
      V lent = lend.apply(output);
      function.accept(lend.apply(x), lent);
      collect.accept(output, lent);
    }
  }
}
