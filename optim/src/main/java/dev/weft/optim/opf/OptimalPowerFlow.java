package dev.weft.optim.opf;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.Scoped;
import dev.weft.optim.ProblemShape;
import dev.weft.optim.RecordableProblem;
import dev.weft.optim.Solution;
import dev.weft.optim.modeling.CompiledModel;
import dev.weft.optim.opf.internal.formulation.Formulation;

/**
 * The cheapest dispatch of a grid under the AC power flow equations, in PGLib's formulation, as a
 * problem that kernels evaluate. Like an array, it is freed by {@link #close}, by the {@link Scope}
 * that it was made in, or at last by the garbage collector.
 *
 * {@snippet :
 * OptimalPowerFlow problem = OptimalPowerFlow.of(PowerGrid.read(file), Device.best());
 * Dispatch dispatch = problem.dispatch(InteriorPoint.solve(problem, InteriorPointOptions.defaults()));
 * }
 */
public final class OptimalPowerFlow implements RecordableProblem, Scoped {
  private final PowerGrid grid;
  private final Owner owner;
  private final CompiledModel model;
  private final int firstOutput;

  private OptimalPowerFlow(PowerGrid grid, Owner owner) {
    this.grid = grid;
    this.owner = owner;
    Formulation formulation = new Formulation(grid.network, owner);
    firstOutput = formulation.firstOutput;
    model = owner.add(formulation.model.on(owner.device()));
  }

  /** The problem on a device, starting with every voltage at 1 per unit and every angle at 0. */
  public static OptimalPowerFlow of(PowerGrid grid, Device device) {
    return Owner.build(device, owner -> new OptimalPowerFlow(grid, owner));
  }

  /**
   * A solution of this problem, in the grid's terms.
   *
   * @throws IllegalArgumentException if it has other sizes
   */
  public Dispatch dispatch(Solution solution) {
    double[] x = solution.variables();
    double[] multipliers = solution.multipliers();
    if (x.length != shape().variableCount() || multipliers.length != shape().constraintCount())
      throw new IllegalArgumentException("The solution is of another problem");
    return new Dispatch(grid, firstOutput, x, multipliers);
  }

  @Override
  public Device device() {
    return model.device();
  }

  @Override
  public ProblemShape shape() {
    return model.shape();
  }

  @Override
  public void objective(F64Array x, F64Array value) {
    model.objective(x, value);
  }

  @Override
  public void gradient(F64Array x, F64Array gradient) {
    model.gradient(x, gradient);
  }

  @Override
  public void constraints(F64Array x, F64Array values) {
    model.constraints(x, values);
  }

  @Override
  public void jacobian(F64Array x, F64Array values) {
    model.jacobian(x, values);
  }

  @Override
  public void hessian(F64Array x, double weight, F64Array multipliers, F64Array values) {
    model.hessian(x, weight, multipliers, values);
  }

  /** Lets the problem outlive the scope that holds it, by handing it to the one around that. */
  @Override
  public OptimalPowerFlow keep() {
    owner.keep();
    return this;
  }

  /** Frees the memory, without waiting for the work that uses it. A second call does nothing. */
  @Override
  public void close() {
    owner.close();
  }
}
