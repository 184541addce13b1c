package dev.weft.optim.internal.model;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import java.util.stream.IntStream;

/**
 * The problem of being feasible. Each constraint becomes c(x) - r with a free variable r, and the
 * sum of their squares is the objective. The bounds of the variables are in the restoration's box.
 */
public final class ElasticProblem implements Nlp {
  /** The multiplier of the largest r at the start, which must outweigh the barrier. */
  public static final double PRICE = 1000;

  private final double penalty;
  private final Nlp problem;
  private final Shape shape;
  private final int n;
  private final int rows;

  public ElasticProblem(Nlp problem, double largestResidual) {
    penalty = PRICE / largestResidual;
    this.problem = problem;
    Shape own = problem.shape();
    n = own.variableCount();
    rows = own.constraintCount();
    int[] added = IntStream.range(n, n + rows).toArray();
    shape =
        Shape.startingAt(new double[n + rows])
            .withConstraints(own.constraints.lower, own.constraints.upper)
            .withJacobian(
                Vectors.concat(own.jacobian.rows, IntStream.range(0, rows).toArray()),
                Vectors.concat(own.jacobian.columns, added))
            .withHessian(
                Vectors.concat(own.hessian.rows, added),
                Vectors.concat(own.hessian.columns, added),
                own.estimated);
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
    Reduce.all(
        Input.of(DType.F64, rows, j -> x.get(n + j) * x.get(n + j)), Monoid.sum(DType.F64), value);
    Vectors.scale(value, penalty / 2);
  }

  @Override
  public void gradient(F64Array x, F64Array gradient) {
    device().forEach(gradient.length(), i -> gradient.set(i, i < n ? 0 : penalty * x.get(i)));
  }

  @Override
  public void constraints(F64Array x, F64Array values) {
    problem.constraints(x.slice(0, n), values);
    device().forEach(rows, j -> values.set(j, values.get(j) - x.get(n + j)));
  }

  @Override
  public void jacobian(F64Array x, F64Array values) {
    long own = values.length() - rows;
    problem.jacobian(x.slice(0, n), values.slice(0, own));
    values.slice(own, values.length()).fill(-1.0);
  }

  @Override
  public void hessian(F64Array x, double weight, F64Array multipliers, F64Array values) {
    long own = values.length() - rows;
    problem.hessian(x.slice(0, n), 0, multipliers, values.slice(0, own));
    values.slice(own, values.length()).fill(weight * penalty);
  }
}
