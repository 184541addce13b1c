package dev.weft.optim.modeling;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.Scoped;
import dev.weft.optim.ProblemShape;
import dev.weft.optim.RecordableProblem;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A {@link Model} on a device, for a solver. Its terms see changes to the contents of their arrays,
 * so it can be solved again with other data. Like an array, it is freed by {@link #close}, by the
 * {@link Scope} that it was made in, or at last by the garbage collector.
 */
public final class CompiledModel implements RecordableProblem, Scoped {
  private final Owner owner;
  private final ProblemShape shape;
  private final Terms objective;
  private final Terms constraints;
  private final I32Array rowOfTerm;

  /** These add up terms for each constraint, and slopes for each variable, in a fixed order. */
  private final CsrMatrix<Double> sumsOfTerms;

  private final CsrMatrix<Double> sumsOfSlopes;

  CompiledModel(Owner owner, ProblemShape bounds, Terms objective, Terms constraints) {
    this.owner = owner;
    this.objective = objective;
    this.constraints = constraints;
    Terms.Pattern ofObjective = objective.pattern();
    Terms.Pattern ofConstraints = constraints.pattern();
    shape =
        bounds
            .withJacobian(ofConstraints.rows(), ofConstraints.variables())
            .withHessian(
                joined(ofObjective.firsts(), ofConstraints.firsts()),
                joined(ofObjective.seconds(), ofConstraints.seconds()));
    int[] rows = constraints.rows();
    rowOfTerm = owner.upload(rows);
    sumsOfTerms = sums(bounds.constraintCount(), rows);
    sumsOfSlopes = sums(bounds.variableCount(), ofObjective.variables());
  }

  @Override
  public Device device() {
    return owner.device();
  }

  @Override
  public ProblemShape shape() {
    return shape;
  }

  @Override
  public void objective(F64Array x, F64Array value) {
    try (F64Array terms = F64Array.uninitialized(device(), objective.count())) {
      objective.values(checked(x, shape.variableCount()), terms);
      Reduce.all(Input.of(terms), Monoid.sum(DType.F64), checked(value, 1));
    }
  }

  @Override
  public void gradient(F64Array x, F64Array gradient) {
    try (F64Array slopes = F64Array.uninitialized(device(), sumsOfSlopes.columns())) {
      objective.slopes(checked(x, shape.variableCount()), slopes);
      sumsOfSlopes.multiply(slopes, gradient);
    }
  }

  @Override
  public void constraints(F64Array x, F64Array values) {
    try (F64Array terms = F64Array.uninitialized(device(), constraints.count())) {
      constraints.values(checked(x, shape.variableCount()), terms);
      sumsOfTerms.multiply(terms, values);
    }
  }

  @Override
  public void jacobian(F64Array x, F64Array values) {
    constraints.slopes(
        checked(x, shape.variableCount()), checked(values, constraints.slopeCount()));
  }

  @Override
  public void hessian(F64Array x, double weight, F64Array multipliers, F64Array values) {
    int split = objective.curvatureCount();
    checked(x, shape.variableCount());
    checked(multipliers, shape.constraintCount());
    checked(values, split + constraints.curvatureCount());
    I32Array rows = rowOfTerm;
    objective.curvatures(x, _ -> weight, values.slice(0, split));
    constraints.curvatures(
        x, term -> multipliers.get(rows.get(term)), values.slice(split, values.length()));
  }

  /** Lets the problem outlive the scope that holds it, by handing it to the one around that. */
  @Override
  public CompiledModel keep() {
    owner.keep();
    return this;
  }

  /** Frees the memory, without waiting for the work that uses it. A second call does nothing. */
  @Override
  public void close() {
    owner.close();
  }

  private CsrMatrix<Double> sums(int count, int[] sumOf) {
    double[] ones = new double[sumOf.length];
    Arrays.fill(ones, 1);
    int[] each = IntStream.range(0, sumOf.length).toArray();
    HostMatrix matrix = HostMatrix.ofTriplets(count, sumOf.length, sumOf, each, ones);
    return owner.add(CsrMatrix.of(device(), DType.F64, matrix));
  }

  private static F64Array checked(F64Array vector, int length) {
    if (vector.length() != length)
      throw new IllegalArgumentException(
          "A vector has " + vector.length() + " elements, and needs " + length);
    return vector;
  }

  private static int[] joined(int[] first, int[] second) {
    return IntStream.concat(IntStream.of(first), IntStream.of(second)).toArray();
  }
}
