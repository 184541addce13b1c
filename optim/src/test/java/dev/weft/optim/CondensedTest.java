package dev.weft.optim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.optim.modeling.Model;
import dev.weft.optim.modeling.Variables;
import dev.weft.sparse.lu.ComputeMode;
import dev.weft.testing.OnFastDevices;
import java.util.stream.DoubleStream;

/** Problems that are large enough for the condensed form. LDLᵀ would be one more analysis. */
class CondensedTest {
  private static final int N = 3000;

  private static Solution solve(Model model, Device device, InteriorPointOptions options) {
    Solution solution = InteriorPoint.solve(model.on(device), options);
    assertEquals(SolutionStatus.OPTIMAL, solution.status());
    return solution;
  }

  /** Each pair on a circle is drawn to its point at (-1, -1) / √2, from near the opposite one. */
  @OnFastDevices
  void curvatureAlongConstraintsIsSeenInEveryMode(Device device) {
    Model model = new Model();
    Variables x = model.variables(N, 2).startingAt(k -> k % 2 == 0 ? 0.8 : 0.6);
    model.minimize(2 * N, x::get);
    model.constraints(N, i -> Math.pow(x.get(i, 0), 2) + Math.pow(x.get(i, 1), 2)).equalTo(1);
    boolean gpu = ComputeMode.of(device, device) == ComputeMode.GPU;
    for (ComputeMode mode : gpu ? ComputeMode.values() : new ComputeMode[] {ComputeMode.CPU}) {
      Solution solution = solve(model, device, InteriorPointOptions.defaults().withMode(mode));
      assertEquals(-Math.sqrt(2) * N, solution.objective(), 1e-7 * N);
      assertTrue(solution.factorizations() > solution.iterations() + 1);
      assertEquals(1, solution.freshFactorizations());
    }
  }

  @OnFastDevices
  void aStartOnASaddleIsLeft(Device device) {
    Model model = new Model();
    Variables x = model.variables(N);
    model.minimize(N, i -> Math.pow(x.get(i) * x.get(i) - 1, 2));
    double[] found = x.valuesIn(solve(model, device, InteriorPointOptions.defaults()));
    assertTrue(DoubleStream.of(found).allMatch(value -> Math.abs(Math.abs(value) - 1) < 1e-6));
  }

  @OnFastDevices
  void repeatedConstraintsAndFixedVariablesNeedNoOtherFactors(Device device) {
    Model model = new Model();
    Variables x = model.variables(N, 2).fix(0, 0.5).fix(1, 0.5);
    model.minimize(2 * N, k -> x.get(k) * x.get(k));
    model.constraints(2 * N, k -> x.get(k / 2, 0) + x.get(k / 2, 1)).equalTo(1);
    Solution solution = solve(model, device, InteriorPointOptions.defaults());
    assertEquals(N / 2.0, solution.objective(), 1e-7);
    assertEquals(1, solution.freshFactorizations());
  }

  /** Second differences have singular values down to 1e-6, which δ hides. */
  @OnFastDevices
  void nearlyDependentConstraintsAreLeftToLdlt(Device device) {
    Model model = new Model();
    Variables x = model.variables(N + 1).fix(0, 0).fix(N, 0);
    model.minimize(N + 1, i -> x.get(i) * x.get(i));
    model.constraints(N - 1, i -> x.get(i) - 2 * x.get(i + 1) + x.get(i + 2)).equalTo(-2.0 / N / N);
    Solution solution = solve(model, device, InteriorPointOptions.defaults());
    double[] found = x.valuesIn(solution);
    for (int i = 0; i <= N; i++) assertEquals((double) i * (N - i) / N / N, found[i], 1e-6);
    assertTrue(solution.freshFactorizations() > 1 && solution.iterations() < 4);
  }

  @OnFastDevices
  void aConstraintOnAllVariablesIsNotCondensed(Device device) {
    int n = 10 * N;
    Model model = new Model();
    Variables x = model.variables(n).atLeast(0).startingAt(1);
    model.minimize(n, i -> x.get(i) * Math.log(x.get(i)));
    model.constraints(1).plus(n, _ -> 0, x::get).equalTo(2 * n);
    Solution solution = solve(model, device, InteriorPointOptions.defaults());
    assertEquals(2 * n * Math.log(2), solution.objective(), 1e-4);
  }
}
