package dev.weft.optim.modeling;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.KernelCompileException;
import dev.weft.optim.DerivativeChecker;
import dev.weft.optim.InteriorPoint;
import dev.weft.optim.InteriorPointOptions;
import dev.weft.optim.Solution;
import dev.weft.optim.SolutionStatus;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ModelTest {
  private static Solution solve(CompiledModel problem) {
    Solution solution = InteriorPoint.solve(problem, InteriorPointOptions.defaults());
    assertEquals(SolutionStatus.OPTIMAL, solution.status());
    return solution;
  }

  private static void assertDerivativesAreRight(CompiledModel problem) {
    double[] x = new Random(1).doubles(problem.shape().variableCount(), 0.5, 1.5).toArray();
    assertEquals(List.of(), DerivativeChecker.check(problem, x));
  }

  private static void assertRefused(
      Class<? extends Throwable> kind, String cause, Executable work) {
    String message = assertThrows(kind, work).getMessage();
    assertTrue(message.contains(cause), message);
  }

  @OnEveryDevice
  void solvesHockSchittkowski71(Device device) {
    Model model = new Model();
    Variables x = model.variables(4).between(1, 5).startingAt(1, 5, 5, 1);
    model.minimize(() -> x.get(0) * x.get(3) * (x.get(0) + x.get(1) + x.get(2)) + x.get(2));
    Constraints product =
        model.constraint(() -> x.get(0) * x.get(1) * x.get(2) * x.get(3)).atLeast(25);
    model.constraints(1).plus(4, _ -> 0, i -> x.get(i) * x.get(i)).equalTo(40);
    Solution solution = solve(model.on(device));
    assertEquals(17.0140173, solution.objective(), 1e-6);
    assertArrayEquals(
        new double[] {1, 4.7429994, 3.8211503, 1.3794082}, x.valuesIn(solution), 1e-5);
    assertArrayEquals(new double[] {-0.5522937}, product.multipliersIn(solution), 1e-5);
  }

  @OnEveryDevice
  void derivativesFollowBranchesLoopsAndData(Device device) {
    Model model = new Model();
    Variables x = model.variables(6).startingAt(1);
    Variables table = model.variables(2, 3).startingAt(1);
    // Some edges are loops, so that two reads meet in one variable.
    I32Array from = I32Array.of(device, new int[] {0, 1, 2, 2, 5});
    int[] to = {1, 1, 4, 2, 0};
    double[] coefficients = {2, -1, 0.5};
    model.minimize(5, e -> Math.sin(x.get(from.get(e))) * Math.exp(x.get(to[e])));
    model.minimize(6, i -> x.get(i) * (i == 0 ? 1 : x.get(i - 1)) * (i < 5 ? x.get(i + 1) : 2));
    model.minimize(6, i -> x.get(i) > 1 ? Math.pow(x.get(i), 3) : 3 * x.get(i) - 2);
    Term polynomial =
        i -> {
          double sum = 0;
          for (double coefficient : coefficients) sum = sum * x.get(i) + coefficient;
          return sum;
        };
    Term triangle =
        row -> {
          double sum = 0;
          for (int j = 0; j < 3; j++) {
            for (int k = 0; k < j; k++) sum += table.get(row, j) / table.get(row, k);
          }
          return sum;
        };
    Term throughArray =
        row -> {
          double[] v = {table.get(row, 0), x.get(row), table.get(1 - row, 2)};
          return v[row] * v[row + 1];
        };
    model.constraints(6, polynomial).plus(5, e -> to[e], e -> x.get(e) * x.get(5)).atMost(9);
    model.constraints(2, triangle).plus(throughArray).plus(_ -> 7).equalTo(0);
    assertDerivativesAreRight(model.on(device));
  }

  @OnEveryDevice
  void onlyTermsThatCurveHaveSecondDerivatives(Device device) {
    Model model = new Model();
    Variables x = model.variables(4).startingAt(3);
    model.minimize(() -> x.get(0) * x.get(0) + x.get(0) + 2 * x.get(1) + x.get(2) * x.get(3));
    model.constraints(3, i -> x.get(i) / 2 - x.get(i + 1)).equalTo(0);
    F64Array hessian = F64Array.zeros(device, 2);
    CompiledModel problem = model.on(device);
    problem.hessian(F64Array.zeros(device, 4), 5, F64Array.zeros(device, 3), hessian);
    assertArrayEquals(new double[] {10, 5}, hessian.toArray());
    F64Array jacobian = F64Array.zeros(device, 6);
    problem.jacobian(F64Array.zeros(device, 4), jacobian);
    assertArrayEquals(new double[] {0.5, 0.5, 0.5, -1, -1, -1}, jacobian.toArray());
  }

  @OnFastDevices
  void manyFamiliesAndEmptyOnesWork(Device device) {
    Model model = new Model();
    Variables x = model.variables(20).startingAt(2);
    model.minimize(0, i -> x.get(i - 1));
    model.constraints(0, x::get);
    for (int k = 0; k < 20; k++) {
      int own = k;
      model.constraint(() -> x.get(own) * x.get(own)).equalTo(own + 1);
    }
    double[] roots = x.valuesIn(solve(model.on(device)));
    for (int k = 0; k < 20; k++) assertEquals(Math.sqrt(k + 1), roots[k], 1e-7);
  }

  /** The least effort that moves a unit mass a distance d in a unit of time is 12 d². */
  @OnFastDevices
  void solvesALargeControlProblemAgainWithNewData(Device device) {
    int steps = 20_000;
    double h = 1.0 / steps;
    F64Array distance = F64Array.of(device, new double[] {1});
    Model model = new Model();
    Variables state = model.variables(steps + 1, 2).fix(0, 0).fix(1, 0).fix(2 * steps + 1, 0);
    Variables force = model.variables(steps);
    model.minimize(steps, t -> h * force.get(t) * force.get(t));
    Term speed = t -> (state.get(t, 1) + state.get(t + 1, 1)) / 2;
    model
        .constraints(steps, t -> state.get(t + 1, 0) - state.get(t, 0) - h * speed.at(t))
        .equalTo(0);
    model
        .constraints(steps, t -> state.get(t + 1, 1) - state.get(t, 1) - h * force.get(t))
        .equalTo(0);
    model.constraint(() -> state.get(steps, 0) - distance.get(0)).equalTo(0);
    CompiledModel problem = model.on(device);
    assertEquals(12, solve(problem).objective(), 1e-5);
    distance.set(0, 2);
    assertEquals(48, solve(problem).objective(), 1e-4);
  }

  @OnEveryDevice
  void aTermThatChangesItsVariablesThrows(Device device) {
    Model model = new Model();
    Variables x = model.variables(3);
    model.minimize(() -> x.get(0) > 1 ? x.get(1) : x.get(2));
    CompiledModel problem = model.on(device);
    assertEquals(5, problem.objective(F64Array.of(device, new double[] {0, 4, 5})));
    assertRefused(
        IllegalStateException.class,
        "did not read at the start",
        () -> problem.objective(F64Array.of(device, new double[] {2, 4, 5})));
  }

  @OnEveryDevice
  void faultyTermsNameTheirCause(Device device) {
    BiConsumer<Model, Variables> beyond = (model, x) -> model.minimize(70, i -> x.get(i + 1));
    assertRefused(IndexOutOfBoundsException.class, "70", () -> compile(device, beyond));
    Variables foreign = new Model().variables(1);
    assertRefused(
        IllegalStateException.class,
        "its own model",
        () -> compile(device, (model, _) -> model.minimize(() -> foreign.get(0))));
    assertRefused(
        KernelCompileException.class,
        "not a small constant",
        () -> compile(device, (model, x) -> model.minimize(9, i -> sum(x, i))));
    assertRefused(
        KernelCompileException.class,
        "more than 64 variables",
        () -> compile(device, (model, x) -> model.minimize(() -> sum(x, 65))));
    assertRefused(
        IllegalArgumentException.class,
        "Constraint 0 has no bounds",
        () -> compile(device, (model, x) -> model.constraints(2, x::get)));
  }

  private static double sum(Variables x, int count) {
    double sum = 0;
    for (int j = 0; j < count; j++) sum += x.get(j);
    return sum;
  }

  private static void compile(Device device, BiConsumer<Model, Variables> terms) {
    Model model = new Model();
    terms.accept(model, model.variables(70));
    model.on(device).close();
  }

  @Test
  void mistakesOnTheHostAreRefusedAtOnce() {
    Model model = new Model();
    Variables x = model.variables(3);
    assertRefused(IllegalStateException.class, "valuesIn", () -> x.get(0));
    assertRefused(IllegalArgumentException.class, "2 starting values", () -> x.startingAt(1, 2));
    assertRefused(IllegalArgumentException.class, "-1 variables", () -> model.variables(2, -1));
    assertRefused(
        IllegalArgumentException.class, "at most", () -> model.variables(1 << 16, 1 << 16));
    assertRefused(
        IndexOutOfBoundsException.class,
        "Term 2 is for constraint 2",
        () -> model.constraints(2).plus(3, i -> i, x::get));
  }
}
