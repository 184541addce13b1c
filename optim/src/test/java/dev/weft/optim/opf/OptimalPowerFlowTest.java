package dev.weft.optim.opf;

import static dev.weft.optim.opf.Cases.DC_LINES;
import static dev.weft.optim.opf.Cases.SMALL;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Complex128;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.GradientCheck;
import dev.weft.Scope;
import dev.weft.optim.DerivativeChecker;
import dev.weft.optim.InteriorPoint;
import dev.weft.optim.InteriorPointOptions;
import dev.weft.optim.Solution;
import dev.weft.optim.SolutionStatus;
import dev.weft.optim.opf.internal.grid.Network.Branch;
import dev.weft.optim.opf.internal.grid.Network.Bus;
import dev.weft.optim.opf.internal.grid.Network.Range;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptimalPowerFlowTest {
  private static final DType<Complex128> C = DType.COMPLEX128;
  private static final InteriorPointOptions DEFAULTS = InteriorPointOptions.defaults();
  private static final String DC_COSTS =
      "mpc.dclinecost = [1 0 0 3 0 0 20 2 60 90; zeros(3, 10)]; mpc.dclinecost(2:4, [1 4:7]) = ones(3, 1) .* [2 3 0.3 4 7];";

  @TempDir Path folder;

  @OnEveryDevice
  void itsDerivativesMatchDifferences(Device device) throws IOException {
    OptimalPowerFlow problem;
    try (var _ = Scope.open()) {
      problem = OptimalPowerFlow.of(Cases.read(folder, SMALL + DC_LINES + DC_COSTS), device).keep();
    }
    double[] x = new Random(1).doubles(problem.shape().variableCount(), 0.5, 1.5).toArray();
    assertEquals(List.of(), DerivativeChecker.check(problem, x));
    problem.close();
    assertThrows(IllegalStateException.class, () -> DerivativeChecker.check(problem, x));
  }

  @OnFastDevices
  void reachesThePublishedObjectives(Device device) throws IOException {
    for (Cases.Published published : Cases.published()) {
      try (var _ = Scope.open()) {
        Solution solution = solveAndCheck(PowerGrid.read(published.file()), device);
        assertEquals(
            published.objective(),
            String.format(Locale.ROOT, "%.4e", solution.objective()),
            published::toString);
      }
    }
  }

  @Test
  void theCostsAndPricesAreThoseOfTheFile() throws IOException {
    Device cpu = Device.of("cpu");
    PowerGrid grid = Cases.read(folder, SMALL);
    Solution solution = solveAndCheck(grid, cpu);
    Dispatch dispatch = OptimalPowerFlow.of(grid, cpu).dispatch(solution);
    double p = dispatch.activePower(0);
    double q = dispatch.activePower(1);
    double cost =
        0.0001 * p * p * p + 0.02 * p * p + 10 * p + 5 + Math.max(11 * q, 550 + 30 * (q - 50));
    assertEquals(cost, solution.objective(), 1e-6 * cost);
    Solution more =
        solveAndCheck(Cases.read(folder, SMALL.replace("20 1 90 ", "20 1 90.01 ")), cpu);
    assertEquals((more.objective() - solution.objective()) / 0.01, dispatch.price(1), 0.05);
  }

  /** The objectives are those of MATPOWER 8's runopf in GNU Octave, after toggle_dcline. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | ;                                                              | 1604.354464
          true  | ;                                                              | 1603.163204
          false | mpc.dcline(3, 10:11) = [-30 -20];                              | 1594.60242
          false | mpc.dcline(1, 11) = 10; mpc.dcline(3, 10:11) = [-3 0];         | 1611.531441
          false | mpc.dcline(:, 3) = [0; 0; 0; 0]; mpc.gen(1, 11:16) = [0 100 -5 5 -1 1]; | 1585.232807
          """)
  void dcLinesAndCapabilityCurvesCostWhatMatpowerFinds(
      boolean costs, String change, double objective) throws IOException {
    PowerGrid grid = Cases.read(folder, SMALL + DC_LINES + (costs ? DC_COSTS : "") + change);
    try (var _ = Scope.open()) {
      assertEquals(objective, solveAndCheck(grid, Device.of("cpu")).objective(), 1e-6 * objective);
    }
  }

  @Test
  void aDcLineFeedsAnIslandAndLosesItsShare() throws IOException {
    for (String ends : List.of("1 2", "2 1")) {
      Dispatch dispatch =
          solveTwoBuses(
              "3 47 9 0 0 1 1 0",
              "1 0 0 100 -100 1 100 1 200 0; 2 0 0 0 0 1 100 0 200 0",
              "mpc.branch = []; mpc.dcline = ["
                  + ends
                  + " 1 0 0 0 0 1 1 -99 99 -20 20 -20 20 2 0.02];");
      int island = ends.equals("1 2") ? 1 : 0;
      assertEquals(47, dispatch.dcActivePower(0, island), 1e-5);
      assertEquals(9, dispatch.dcReactivePower(0, island), 1e-5);
      // As in MATPOWER, the loss is a share of the flow at the first bus, with its sign.
      assertEquals(island == 1 ? 50 : 48.06, dispatch.activePower(0), 1e-5);
    }
  }

  @Test
  void aGeneratorThatOnlyDrawsPowerIsNoLoadIfItHasTwoLimitsOfQ() throws IOException {
    Dispatch dispatch =
        solveTwoBuses("1 0 25 0 0 1 1 0", "1 0 0 0 0 1 100 1 40 0; 2 0 0 30 -30 1 100 1 0 -60");
    assertEquals(-40, dispatch.activePower(1), 0.1);
    assertEquals(25, dispatch.reactivePower(1), 0.1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mpc.bus(2, 3) = 400;                                      | ACTIVE_BALANCE   | 20 | [20]
          mpc.bus(3, 4) = -300;                                     | REACTIVE_BALANCE | 35 | [35]
          mpc.branch = mpc.branch([4 2 1 3], :); mpc.branch(3, 12:13) = [60 70]; | ANGLE | 3 | [10, 20]
          mpc.gen(3, 11:16) = [0 90 100 110 101 109];               | CAPABILITY       | 3  | [35]
          """)
  void theWorstViolationIsAtTheCause(String change, Violation.Kind kind, int number, String buses)
      throws IOException {
    Violation worst = violations(change).getFirst();
    assertEquals(
        List.of(kind, number, buses),
        List.of(worst.kind(), worst.number(), worst.buses().toString()),
        worst::toString);
  }

  @Test
  void whatTheBusesLackAddsUpToTheShortage() throws IOException {
    String lossless = "mpc.branch(:, [3 6]) = 0; mpc.bus(:, 5) = 0;";
    double lack =
        violations(lossless + "mpc.bus(2, 3) = 400;").stream()
            .filter(violation -> violation.kind() == Violation.Kind.ACTIVE_BALANCE)
            .mapToDouble(Violation::amount)
            .sum();
    assertEquals(400 + 40 - 200 - 90, lack, 1e-2);
  }

  @Test
  void aCapabilityCurveLimitsTheReactiveOutput() throws IOException {
    // The cheap generator's Q is at most 60 - P / 2, or at least P / 2 - 60, and the other has
    // none.
    for (int sign : new int[] {1, -1}) {
      Dispatch dispatch =
          solveTwoBuses(
              "1 100 " + 30 * sign + " 0 0 1 1 0",
              "1 0 0 100 -100 1 100 1 200 0 0 100 -60 60 -10 10; 2 0 0 0 0 1 100 1 200 0 0 0 0 0 0 0");
      assertEquals(60 - dispatch.activePower(0) / 2, sign * dispatch.reactivePower(0), 1e-4);
      assertEquals(60, dispatch.activePower(0), 1);
    }
  }

  @Test
  void aDispatchableLoadKeepsItsPowerFactor() throws IOException {
    Dispatch dispatch =
        solveTwoBuses("1 0 0 0 0 1 1 0", "1 0 0 100 -100 1 100 1 40 0; 2 0 0 0 -30 1 100 1 0 -60");
    assertEquals(-40, dispatch.activePower(1), 0.1);
    assertEquals(dispatch.activePower(1) / 2, dispatch.reactivePower(1), 1e-6);
  }

  @Test
  void referenceBusesKeepTheAnglesBetweenThem() throws IOException {
    Dispatch dispatch =
        solveTwoBuses(
            "3 100 0 0 0 1 1 -0.1", "1 0 0 100 -100 1 100 1 200 0; 2 0 0 100 -100 1 100 1 200 0");
    assertEquals(-0.1, dispatch.angle(1), 1e-12);
    assertTrue(dispatch.activePower(1) > 20, "the line cannot carry all of the demand");
  }

  @Test
  void aLooseLinearToleranceStillGivesFreshSteps() throws IOException {
    PowerGrid grid = PowerGrid.read(Cases.publicFolder().resolve("pglib_opf_case118_ieee.m.gz"));
    try (OptimalPowerFlow problem = OptimalPowerFlow.of(grid, Device.of("cpu"))) {
      for (double tolerance : new double[] {1e-8, 1e-6, 1e-3}) {
        Solution solution =
            InteriorPoint.solve(
                problem, DEFAULTS.withLinearOptions(LuOptions.defaults().withTolerance(tolerance)));
        assertEquals(SolutionStatus.OPTIMAL, solution.status());
        assertEquals(29, solution.iterations(), 2, solution::toString);
      }
    }
  }

  @OnEveryDevice
  void aTapeDifferentiatesItsFunctions(Device device) throws IOException {
    OptimalPowerFlow problem = OptimalPowerFlow.of(Cases.read(folder, SMALL), device);
    F64Array x =
        F64Array.of(
            device, new Random(1).doubles(problem.shape().variableCount(), 0.5, 1.5).toArray());
    GradientCheck check =
        GradientCheck.of(
            () -> {
              F64Array values =
                  F64Array.zeros(device, problem.shape().constraintCount() + x.length());
              problem.gradient(x, values.slice(0, x.length()));
              problem.constraints(x, values.slice(x.length(), values.length()));
              return values;
            },
            x);
    assertTrue(check.passed(), check::toString);
  }

  @OnEveryDevice
  void tooMuchDemandIsInfeasible(Device device) throws IOException {
    PowerGrid grid = Cases.read(folder, SMALL.replace("20 1 90 ", "20 1 400 "));
    if (!TestDevices.isFast(device)) {
      // It takes a slow device too long to get there, so that only has to set out as the CPU does.
      InteriorPointOptions few = DEFAULTS.withMaxIterations(2);
      assertArrayEquals(
          InteriorPoint.solve(OptimalPowerFlow.of(grid, Device.of("cpu")), few).variables(),
          InteriorPoint.solve(OptimalPowerFlow.of(grid, device), few).variables(),
          1e-9);
      return;
    }
    Solution solution = InteriorPoint.solve(OptimalPowerFlow.of(grid, device), DEFAULTS);
    assertEquals(SolutionStatus.INFEASIBLE, solution.status());
    assertTrue(solution.violation() > 0.1);
  }

  private List<Violation> violations(String change) throws IOException {
    try (var problem = OptimalPowerFlow.of(Cases.read(folder, SMALL + change), Device.of("cpu"))) {
      Solution solution = InteriorPoint.solve(problem, DEFAULTS);
      assertEquals(SolutionStatus.INFEASIBLE, solution.status());
      return problem.dispatch(solution).violations();
    }
  }

  /** One short line joins them, and the generators cost 10 and 50 for each MWh. */
  private Dispatch solveTwoBuses(String secondBus, String generators, String... changes)
      throws IOException {
    PowerGrid grid =
        Cases.read(
            folder,
            """
            mpc.baseMVA = 100;
            mpc.bus = [1 3 0 0 0 0 1 1 0 230 1 1.1 0.9; 2 %s 230 1 1.1 0.9];
            mpc.gen = [%s];
            mpc.gencost = [2 0 0 2 10 0; 2 0 0 2 50 0];
            mpc.branch = [1 2 0.0001 0.005 0 0 0 0 0 0 1 -360 360];
            """
                    .formatted(secondBus, generators)
                + String.join("", changes));
    Device cpu = Device.of("cpu");
    try (var _ = Scope.open()) {
      return OptimalPowerFlow.of(grid, cpu).dispatch(solveAndCheck(grid, cpu));
    }
  }

  /** Checks the dispatch against the circuit's laws in complex numbers, without the model. */
  private static Solution solveAndCheck(PowerGrid grid, Device device) {
    OptimalPowerFlow problem = OptimalPowerFlow.of(grid, device);
    Solution solution = InteriorPoint.solve(problem, DEFAULTS);
    assertEquals(SolutionStatus.OPTIMAL, solution.status(), solution::toString);
    assertTrue(solution.violation() < 1e-6, solution::toString);
    Dispatch dispatch = problem.dispatch(solution);
    Complex128[] drawn = new Complex128[grid.busCount()];
    for (int i = 0; i < drawn.length; i++) {
      Bus bus = grid.network.buses.get(i);
      double square = Math.pow(dispatch.voltage(i), 2);
      drawn[i] =
          new Complex128(
              bus.demandP() + bus.conductance() * square,
              bus.demandQ() - bus.susceptance() * square);
      assertWithin(bus.voltage(), dispatch.voltage(i));
    }
    for (int k = 0; k < grid.generatorCount(); k++) {
      Complex128 output =
          new Complex128(
              dispatch.activePower(k) / grid.network.base,
              dispatch.reactivePower(k) / grid.network.base);
      drawn[grid.generatorBus(k)] = C.subtract(drawn[grid.generatorBus(k)], output);
      assertWithin(grid.network.generators.get(k).p(), output.re());
      assertWithin(grid.network.generators.get(k).q(), output.im());
    }
    for (int k = 0; k < grid.dcLineCount(); k++) {
      for (int end = 0; end < 2; end++) {
        Complex128 fed =
            new Complex128(
                dispatch.dcActivePower(k, end) / grid.network.base,
                dispatch.dcReactivePower(k, end) / grid.network.base);
        drawn[grid.dcLineBus(k, end)] = C.subtract(drawn[grid.dcLineBus(k, end)], fed);
      }
    }
    for (Branch branch : grid.network.branches) {
      double from = Math.toRadians(dispatch.angle(branch.from()));
      double to = Math.toRadians(dispatch.angle(branch.to()));
      Complex128 near =
          polar(dispatch.voltage(branch.from()) / branch.tap(), from - branch.shift());
      Complex128 far = polar(dispatch.voltage(branch.to()), to);
      drawn[branch.from()] = C.add(drawn[branch.from()], flow(branch, near, far));
      drawn[branch.to()] = C.add(drawn[branch.to()], flow(branch, far, near));
      assertWithin(branch.angle(), from - to);
    }
    for (Complex128 mismatch : drawn) assertEquals(0, C.abs(mismatch), 1e-6);
    assertEquals(List.of(), dispatch.violations());
    return solution;
  }

  private static Complex128 flow(Branch branch, Complex128 here, Complex128 there) {
    Complex128 series =
        C.divide(C.subtract(here, there), new Complex128(branch.resistance(), branch.reactance()));
    Complex128 current = C.add(series, C.multiply(here, new Complex128(0, branch.charging() / 2)));
    Complex128 power = C.multiply(here, C.conjugate(current));
    assertWithin(new Range(0, branch.rating()), C.abs(power));
    return power;
  }

  private static Complex128 polar(double magnitude, double angle) {
    return new Complex128(magnitude * Math.cos(angle), magnitude * Math.sin(angle));
  }

  private static void assertWithin(Range range, double value) {
    assertTrue(value >= range.low() - 1e-6 && value <= range.high() + 1e-6, value + " in " + range);
  }
}
