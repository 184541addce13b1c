package dev.weft.optim;

import static dev.weft.optim.Solves.DEFAULTS;
import static dev.weft.optim.Solves.affordableModes;
import static dev.weft.optim.Solves.assertOptimum;
import static dev.weft.optim.Solves.assertStatus;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.optim.internal.kkt.QuasiNewton;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuasiNewtonTest {
  private static double dot(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
  }

  private static double[] plus(double[] a, double weight, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] + weight * b[i]).toArray();
  }

  /** B⁻¹ b by Nocedal's recursion, over pairs of s and y with the newest first. */
  private static double[] inverseTimes(List<double[][]> pairs, double scale, double[] b) {
    if (pairs.isEmpty()) return plus(new double[b.length], 1 / scale, b);
    double[] s = pairs.getFirst()[0];
    double[] y = pairs.getFirst()[1];
    double alpha = dot(s, b) / dot(s, y);
    double[] older = inverseTimes(pairs.subList(1, pairs.size()), scale, plus(b, -alpha, y));
    return plus(older, alpha - dot(y, older) / dot(s, y), s);
  }

  @OnEveryDevice
  void itsSolutionsAreThoseOfTheLastSixUpdates(Device device) {
    int n = TestDevices.size(device, 20_000, 3);
    Random random = new Random(2);
    QuasiNewton estimate = new QuasiNewton(device, n);
    List<double[][]> pairs = new ArrayList<>();
    for (int k = 0; k < 8; k++) {
      double[] s = random.doubles(n, -1, 1).toArray();
      double[] y = Arrays.stream(s).map(v -> v * random.nextDouble(1, 9)).toArray();
      estimate.update(F64Array.of(device, s), F64Array.of(device, y));
      pairs.addFirst(new double[][] {s, y});
    }
    double scale =
        dot(pairs.getFirst()[0], pairs.getFirst()[1])
            / dot(pairs.getFirst()[0], pairs.getFirst()[0]);
    double diagonal = estimate.scale;
    BiPredicate<F64Array, F64Array> solve =
        (from, to) -> {
          device.forEach(to.length(), i -> to.set(i, from.get(i) / diagonal));
          return true;
        };
    double[] b = random.doubles(n, -1, 1).toArray();
    F64Array x = F64Array.zeros(device, n);
    assertTrue(estimate.prepare(solve) && solve.test(F64Array.of(device, b), x));
    estimate.correct(x);
    assertArrayEquals(inverseTimes(pairs.subList(0, 6), scale, b), x.toArray(), 1e-11);
  }

  @Test
  void solvesHockAndSchittkowskisProblems() {
    for (Published published : Published.hockSchittkowski()) {
      // Its variables differ by 1e10 in size, so the gradient is small far from the optimum.
      if (published.name().equals("hs54")) continue;
      published.assertSolved(published.program().withoutHessian(), DEFAULTS);
    }
  }

  @OnEveryDevice
  void solvesADeviceProblem(Device device) {
    Program circle = new Program("start 0.8 0.5 2; min -x1 x3; x1^2 + x2^2 = 1; x3 = 2");
    Solution solution = InteriorPoint.solve(circle.withoutHessian().on(device), DEFAULTS);
    assertEquals(SolutionStatus.OPTIMAL, solution.status());
    assertArrayEquals(new double[] {1, 0, 2}, solution.variables(), 1e-7);
    assertArrayEquals(new double[] {1}, solution.multipliers(), 1e-7);
  }

  @OnFastDevices
  void restoresFeasibilityAndSolvesALargeProblem(Device device) {
    Program jamming =
        new Program("start -2 3 1; min x1; x1^2 - x2 = 1; x1 - x3 = 0.5; 2..3: x[i] > 0");
    Program large =
        new Program(
            "1..2000: min exp(x[i]) + exp(y[i]); 1..2000: x[i] + y[i] = 0; 1..2000: x[i] := sin(i)");
    for (InteriorPointOptions options : affordableModes(device)) {
      assertTrue(assertOptimum(1, jamming.withoutHessian(), options).restorations() > 0);
      assertOptimum(4000, large.withoutHessian(), options);
    }
  }

  @Test
  void aLinearProgramNeedsNoMoreStepsThanWithItsHessian() {
    String text = "min -x - 2 y; x + y < 4E6; x + 3 y < 6E6; x > 0; y > 0";
    int exact = assertOptimum(-5e6, new Program(text), DEFAULTS).iterations();
    Solution solution = assertOptimum(-5e6, new Program(text).withoutHessian(), DEFAULTS);
    assertTrue(solution.iterations() <= exact + 2, solution + ", not " + exact);
  }

  @Test
  void reportsUnboundedAndInfeasibleProblems() {
    assertStatus(
        SolutionStatus.DIVERGING,
        new Program("start 1 0.3; min x1^2 - x2^2").withoutHessian(),
        DEFAULTS);
    assertStatus(
        SolutionStatus.INFEASIBLE,
        new Program("start 3 1; min x1; x1^2 + x2^2 = -1").withoutHessian(),
        DEFAULTS);
  }

  private record Cosh(ProblemShape shape) implements HostProblem {
    @Override
    public double objective(double[] x) {
      return Math.cosh(x[0]);
    }

    @Override
    public void gradient(double[] x, double[] gradient) {
      gradient[0] = Math.sinh(x[0]);
    }

    @Override
    public void constraints(double[] x, double[] values) {}

    @Override
    public void jacobian(double[] x, double[] values) {}
  }

  @Test
  void theMethodIsNeededOnlyIfTheShapeListsAHessian() {
    ProblemShape shape = ProblemShape.startingAt(2);
    assertOptimum(1, new Cosh(shape), DEFAULTS);
    assertEquals(List.of(), DerivativeChecker.check(new Cosh(shape), 2));
    Cosh listed = new Cosh(shape.withHessian(new int[1], new int[1]));
    assertThrows(UnsupportedOperationException.class, () -> InteriorPoint.solve(listed, DEFAULTS));
  }
}
