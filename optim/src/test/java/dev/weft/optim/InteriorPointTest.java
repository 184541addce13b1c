package dev.weft.optim;

import static dev.weft.optim.Solves.DEFAULTS;
import static dev.weft.optim.Solves.affordableModes;
import static dev.weft.optim.Solves.assertOptimum;
import static dev.weft.optim.Solves.assertStatus;
import static dev.weft.optim.Solves.modes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.optim.DerivativeMismatch.Derivative;
import dev.weft.sparse.lu.ComputeMode;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class InteriorPointTest {
  private static final Program HS71 = Published.named("hs71").program();

  /** HiOp's fourth sparse example. */
  private static final String CONCAVE =
      """
      start 0 0; min -3 x1^2 - 2 x2^2; 1..2: 0 < x[i] < 11;
      x2 - 0.06 x1^2 > 0; x2 + 0.05 x1^2 < 10; x2^2 < 64; x1^2 < 100
      """;

  /** Its first and second. */
  private static Program quartic(int n, boolean convex) {
    String common =
        "4 x1 + 2 x2 = 10; 2 x1 + x3 > 5; x2 > 0; 4..N: x[i] > 0.5; 4..N: 1 < 2 x1 + x[i] / 2 < 2 N;";
    String own =
        convex
            ? "1..N: min (x[i] - 1)^4 / 4; 1.5 < x3 < 10"
            : "1..N: min x[i]^2 / 2 - (x[i] - 1)^4 / 40; 1 < x3 < 10; 4 x1 + 2 x3 < 19; 4 x1 + 2 x2 = 10";
    return new Program((common + own).replace("N", Integer.toString(n)));
  }

  /** Its third: one row, and n - 2 copies of another. */
  private static Program repeatedRows(int n, double slack, double low, double high) {
    return new Program(
        "1..N: x[i] > 0; 1..N: min x[i]; %s < x1 + xN < %s; 3..N: %s < x1 + xN < %s"
            .replace("N", Integer.toString(n))
            .formatted(10 - slack, 10 + slack, low, high));
  }

  @OnEveryDevice
  void solvesWhereTheProblemIs(Device device) {
    Solution solution = InteriorPoint.solve(HS71.on(device), DEFAULTS);
    assertEquals(SolutionStatus.OPTIMAL, solution.status());
    assertEquals(device, solution.device());
    assertEquals(ComputeMode.of(device, device), solution.mode());
    assertEquals(17.01401728916, solution.objective(), 1e-6);
    assertArrayEquals(
        new double[] {1, 4.742999637, 3.821149984, 1.379408293}, solution.variables(), 1e-6);
    assertArrayEquals(new double[] {-0.5522936601, 0.1614685668}, solution.multipliers(), 1e-6);
    assertArrayEquals(new double[] {-1.0878712287, 0, 0, 0}, solution.boundMultipliers(), 1e-6);
    assertTrue(solution.freshFactorizations() < solution.factorizations() / 2, "pivots are reused");
  }

  @OnEveryDevice
  void solvesHiOpsExamplesInEveryMode(Device device) {
    for (InteriorPointOptions options : modes(device)) {
      Solution first =
          assertOptimum(113.0 / 1024, quartic(TestDevices.size(device, 500, 4), true), options);
      assertEquals(options.settings().linearOptions().mode(), first.mode());
      assertEquals(first.mode() == ComputeMode.CPU ? Device.of("cpu") : device, first.device());
      // The others launch the same kernels, many more times.
      if (!TestDevices.isFast(device)) continue;
      assertOptimum(64.3223726175, quartic(500, false), options);
      assertStatus(SolutionStatus.INFEASIBLE, repeatedRows(500, 1e-6, 3 - 1e-6, 5 - 1e-6), options);
      Solution fourth = assertOptimum(-40200.0 / 121, new Program(CONCAVE), options);
      assertArrayEquals(new double[] {-17.3553719, 39.1735537, 0, 0}, fourth.multipliers(), 1e-5);
      assertOptimum(17.01401728916, HS71, options);
    }
  }

  @Test
  void repeatedRowsAreSolvedOrFoundInfeasible() {
    for (int n : new int[] {3, 50}) {
      assertOptimum(10, repeatedRows(n, 0, 10, 10), DEFAULTS);
      assertOptimum(10 - 1e-6, repeatedRows(n, 1e-6, 10 - 1e-6, 15), DEFAULTS);
      assertStatus(SolutionStatus.INFEASIBLE, repeatedRows(n, 0, 15, 15), DEFAULTS);
      assertStatus(SolutionStatus.INFEASIBLE, repeatedRows(n, 1e-6, 3, 5), DEFAULTS);
    }
    Program noRoot = new Program("start 3 1; min x1; x1^2 + x2^2 = -1");
    assertStatus(SolutionStatus.INFEASIBLE, noRoot, DEFAULTS);
  }

  /** The example of Wächter and Biegler, on which Newton steps alone jam against the bounds. */
  @OnEveryDevice
  void restoresFeasibility(Device device) {
    Program jamming =
        new Program("start -2 3 1; min x1; x1^2 - x2 = 1; x1 - x3 = 0.5; 2..3: x[i] > 0");
    for (InteriorPointOptions options : affordableModes(device)) {
      List<Iteration> seen = new ArrayList<>();
      assertTrue(assertOptimum(1, jamming, options.withCallback(seen::add)).restorations() > 0);
      assertTrue(seen.stream().anyMatch(Iteration::isRestoring));
      assertFalse(seen.getLast().isRestoring());
    }
  }

  /** The same in other units, where the restoration must take steps of a million. */
  @Test
  void restoresFeasibilityAmongLargeVariables() {
    Program jamming =
        new Program(
            """
            start -2E6 3E6 1E6; min x1 / 1E6; 2..3: x[i] > 0;
            (x1 / 1E6)^2 - x2 / 1E6 = 1; (x1 - x3) / 1E6 = 0.5
            """);
    assertTrue(assertOptimum(1, jamming, DEFAULTS.withMaxIterations(100)).restorations() > 0);
  }

  /** Maratos's example, where a full step raises both the objective and the violation. */
  @Test
  void correctsStepsAlongACurvedConstraint() {
    Program circle =
        new Program("start cos(0.5) sin(0.5); min 2 x1^2 + 2 x2^2 - x1; x1^2 + x2^2 = 1");
    List<Iteration> seen = new ArrayList<>();
    assertOptimum(1, circle, DEFAULTS.withCallback(seen::add));
    assertTrue(seen.stream().anyMatch(Iteration::isCorrected));
    assertTrue(seen.stream().skip(1).allMatch(iteration -> iteration.stepLength() == 1));
  }

  /** Each program is made around a point and multipliers that meet the conditions. */
  @Test
  void findsThePlantedOptimaOfRandomConvexPrograms() {
    Random random = new Random(5);
    for (int trial = 0; trial < 30; trial++) {
      int n = 2 + random.nextInt(8);
      double[] best = random.doubles(n, -2, 2).toArray();
      double[][] rows = new double[random.nextInt(2 * n)][];
      double[] pushes = random.ints(rows.length, -1, 2).asDoubleStream().toArray();
      double[] slope = new double[n];
      for (int j = 0; j < rows.length; j++) {
        rows[j] = random.doubles(n, -1, 1).toArray();
        for (int i = 0; i < n; i++) slope[i] -= pushes[j] * rows[j][i];
      }
      StringBuilder text = new StringBuilder(Program.start(random.doubles(n, -10, 10)));
      for (int i = 0; i < n; i++) {
        int kind = random.nextInt(4);
        if (kind > 1) text.append("; x%d %s %s".formatted(i + 1, kind == 2 ? "=" : ">", best[i]));
        double linear = slope[i] - 2 * best[i] + (kind > 1 ? 1 : 0);
        text.append("; min x%1$d^2 + (%2$s) x%1$d".formatted(i + 1, linear));
      }
      for (int j = 0; j < rows.length; j++) {
        double value = 0;
        for (int i = 0; i < n; i++) value += rows[j][i] * best[i];
        double scale = Math.pow(10, random.nextInt(-1, 4));
        double room = random.nextBoolean() ? 1e21 : scale;
        text.append("; ").append(scale * value - (pushes[j] < 0 ? 0 : room)).append(" <");
        for (int i = 0; i < n; i++) text.append(" + (%s) x%d".formatted(scale * rows[j][i], i + 1));
        text.append(" < ").append(scale * value + (pushes[j] > 0 ? 0 : room));
      }
      Solution solution = InteriorPoint.solve(new Program(text.toString()), DEFAULTS);
      assertEquals(SolutionStatus.OPTIMAL, solution.status(), "trial " + trial);
      assertArrayEquals(best, solution.variables(), 1e-4, "trial " + trial);
    }
  }

  @Test
  void solvesWithoutConstraintsOrFreeVariables() {
    assertOptimum(0, new Program("start -1.2 1; min 100 (x2 - x1^2)^2 + (1 - x1)^2"), DEFAULTS);
    Solution fixed = assertOptimum(9, new Program("min x^2; x = 3"), DEFAULTS);
    assertArrayEquals(new double[] {-6}, fixed.boundMultipliers(), 1e-12);
    assertOptimum(7, new Program("min 7"), DEFAULTS);
  }

  @Test
  void multipliersAreInTheProblemsOwnUnits() {
    Program steep = new Program("start 5; min 1E7 x1^2; 1E4 x1 > 1E4");
    for (boolean scaling : new boolean[] {true, false})
      assertEquals(
          -2e3, assertOptimum(1e7, steep, DEFAULTS.withScaling(scaling)).multipliers()[0], 1e-3);
  }

  @Test
  void aWarmStartSavesIterations() {
    Solution cold = InteriorPoint.solve(new Program(CONCAVE), DEFAULTS);
    Program shifted = new Program(CONCAVE + "; min 0.1 x1");
    Solution warm =
        assertOptimum(
            InteriorPoint.solve(shifted, DEFAULTS).objective(),
            shifted,
            DEFAULTS.withWarmStart(cold));
    assertTrue(warm.iterations() <= cold.iterations() / 3, warm + " after " + cold);
    assertRefused("warm start", () -> InteriorPoint.solve(HS71, DEFAULTS.withWarmStart(cold)));
  }

  @Test
  void theFeasibilityToleranceBoundsTheViolation() {
    // The optimum is on a bound, which is relaxed by at most a tenth of the tolerance.
    Program pressed = new Program("start 2E3; min 100 x1; x1 > 1E3");
    assertEquals(1e-7, assertOptimum(1e5, pressed, DEFAULTS).violation(), 1e-9);
    assertTrue(
        assertOptimum(1e5, pressed, DEFAULTS.withFeasibilityTolerance(1e-9)).violation() <= 1e-9);
  }

  @Test
  void anIterationShowsTheBarrierAndItsOwnPoint() {
    Program bowl = new Program("start 3; min x1^2");
    List<Iteration> seen = new ArrayList<>();
    Predicate<Iteration> check =
        iteration -> {
          assertEquals(2 * Math.abs(iteration.variables()[0]), iteration.dualError());
          for (Iteration earlier : seen)
            assertThrows(IllegalStateException.class, earlier::variables);
          return seen.add(iteration);
        };
    Solution solution = assertOptimum(0, bowl, DEFAULTS.withBarrier(7).withCallback(check));
    assertEquals(List.of(2, 7.0), List.of(seen.size(), seen.getFirst().barrier()));
    assertEquals(0, solution.refinementSteps());
  }

  @Test
  void theLinearOptionsReachTheSolves() {
    LuOptions exacting = LuOptions.defaults().withTolerance(1e-18).withMaxRefinementSteps(1);
    Solution solution =
        InteriorPoint.solve(HS71, DEFAULTS.withLinearOptions(exacting).withMaxIterations(2));
    assertTrue(solution.refinementSteps() > 0);
  }

  @Test
  void logsAndStopsWhenTold() {
    List<String> log = new ArrayList<>();
    InteriorPointOptions options = DEFAULTS.withLog(log::add).withCallback(it -> it.number() < 2);
    assertStatus(SolutionStatus.STOPPED, HS71, options);
    assertEquals(
        List.of("iter", "0", "1", "2"),
        log.stream().map(line -> line.substring(0, 5).strip()).toList());
    assertStatus(SolutionStatus.ITERATION_LIMIT, HS71, DEFAULTS.withMaxIterations(3));
  }

  @Test
  void reportsDivergenceBadNumbersAndWrongDerivatives() {
    assertStatus(SolutionStatus.DIVERGING, new Program("start 1; min -x1; x1 > 0"), DEFAULTS);
    assertStatus(
        SolutionStatus.DIVERGING, new Program("start 1 1; min -x1 x2; x1 - x2 = 0"), DEFAULTS);
    assertStatus(SolutionStatus.NOT_FINITE, new Program("min NaN x"), DEFAULTS);
    Program badHessian =
        new Program("start 1; min x1^2") {
          @Override
          public void hessian(double[] x, double weight, double[] multipliers, double[] values) {
            Arrays.fill(values, Double.NaN);
          }
        };
    assertStatus(SolutionStatus.NOT_FINITE, badHessian, DEFAULTS);
    Program uphill =
        new Program("start 1; min x1^2") {
          @Override
          public double objective(double[] x) {
            return -super.objective(x);
          }
        };
    assertStatus(SolutionStatus.STALLED, uphill, DEFAULTS);
  }

  @Test
  void stepsBackFromWhereAFunctionIsUndefined() {
    Program holed =
        new Program("start 0.1; min x1^4 - 4 x1") {
          @Override
          public double objective(double[] x) {
            return x[0] > 2 ? Double.NaN : super.objective(x);
          }
        };
    assertOptimum(-3, holed, DEFAULTS);
  }

  @Test
  void theCheckerFindsWrongAndMissingDerivatives() {
    assertEquals(List.of(), DerivativeChecker.check(HS71, 1.5, 4, 3, 2));
    Program faulty =
        new Program("min x1 x2; 0 < x1^2 < 1") {
          @Override
          public void constraints(double[] x, double[] values) {
            values[0] = x[0] * x[0] + 3 * x[1];
          }

          @Override
          public void hessian(double[] x, double weight, double[] multipliers, double[] values) {
            super.hessian(x, 1, multipliers, values);
          }
        };
    List<DerivativeMismatch> found = DerivativeChecker.check(faulty, 2, 5);
    assertEquals(
        List.of(List.of(Derivative.HESSIAN, 1, 0), List.of(Derivative.JACOBIAN, 0, 1)),
        found.stream().map(m -> List.<Object>of(m.derivative(), m.row(), m.column())).toList());
    assertEquals(3, found.getLast().estimate(), 1e-8);
    assertEquals(0, found.getLast().given());
  }

  @Test
  void refusesBadDefinitions() {
    ProblemShape shape = ProblemShape.startingAt(0, 0);
    assertRefused("variable 1", () -> shape.withBounds(new double[] {0, 2}, new double[] {1, 1}));
    assertRefused(
        "constraint 0", () -> shape.withConstraints(new double[] {Double.NaN}, new double[1]));
    assertRefused("not 2", () -> shape.withBounds(new double[1], new double[1]));
    assertRefused("outside 0 x 2", () -> shape.withJacobian(new int[1], new int[1]));
    assertRefused("starts at NaN", () -> ProblemShape.startingAt(Double.NaN));
    assertRefused("tolerance", () -> DEFAULTS.withTolerance(0));
    LuOptions noGpu = LuOptions.defaults().withGpu(Device.of("cpu")).withMode(ComputeMode.HYBRID);
    assertRefused(
        "needs a GPU", () -> InteriorPoint.solve(HS71, DEFAULTS.withLinearOptions(noGpu)));
  }

  private static void assertRefused(String cause, Executable call) {
    String message = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(message.contains(cause), message);
  }

  @Test
  void fixedVariablesThatBreakAConstraintAreInfeasible() {
    for (String problem :
        List.of(
            "min x^2; x = 1; 1 x = 5",
            "min x^2; x = 1; 5 < 1 x < 9",
            "start 0 3; min x2^2; x1 = 1; 1 x1 = 5",
            "start 3; min x1^2; 0 x1 = 5"))
      assertStatus(SolutionStatus.INFEASIBLE, new Program(problem), DEFAULTS);
    assertOptimum(1, new Program("min x^2; x = 1; 1 x = 1"), DEFAULTS);
  }
}
