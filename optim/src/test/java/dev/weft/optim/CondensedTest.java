package dev.weft.optim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.optim.modeling.Model;
import dev.weft.optim.modeling.Variables;
import dev.weft.sparse.lu.ComputeMode;
import dev.weft.testing.OnFastDevices;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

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

  /** Second differences have small singular values. With each chain's own length, δ hides many. */
  @OnFastDevices
  void nearlyDependentConstraintsAreLeftToLdlt(Device device) {
    int chains = 100;
    int longest = 1500;
    Model model = new Model();
    Variables x = model.variables(chains, longest + 1);
    IntUnaryOperator length = chain -> longest - 10 * chain;
    for (int c = 0; c < chains; c++)
      x.fix(c * (longest + 1), 0).fix(c * (longest + 1) + length.applyAsInt(c), 0);
    model.minimize(x.count(), i -> x.get(i) * x.get(i));
    int[] middles =
        IntStream.range(0, x.count())
            .filter(k -> k % (longest + 1) > 0)
            .filter(k -> k % (longest + 1) < length.applyAsInt(k / (longest + 1)))
            .toArray();
    model
        .constraints(
            middles.length,
            k -> x.get(middles[k] - 1) - 2 * x.get(middles[k]) + x.get(middles[k] + 1))
        .equalTo(-2e-6);
    Solution solution = solve(model, device, InteriorPointOptions.defaults());
    double[] found = x.valuesIn(solution);
    // A violation moves a chain's middle by length² / 8 times itself. The options allow 1e-8.
    double error = 1e-11 * longest * longest / 8;
    for (int k : middles) {
      int i = k % (longest + 1);
      assertEquals(1e-6 * i * (length.applyAsInt(k / (longest + 1)) - i), found[k], error);
    }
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
