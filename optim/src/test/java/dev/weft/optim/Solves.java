package dev.weft.optim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.sparse.lu.ComputeMode;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.testing.TestDevices;
import java.util.List;

/** Options and assertions for the solver's tests. */
final class Solves {
  static final InteriorPointOptions DEFAULTS = InteriorPointOptions.defaults();

  private Solves() {}

  /** Each mode that uses this device. */
  static List<InteriorPointOptions> modes(Device device) {
    LuOptions linear = LuOptions.defaults().withGpu(device);
    if (ComputeMode.of(device, device) == ComputeMode.CPU)
      return List.of(DEFAULTS.withMode(ComputeMode.CPU));
    return List.of(
        DEFAULTS.withLinearOptions(linear.withMode(ComputeMode.HYBRID)),
        DEFAULTS.withLinearOptions(linear.withMode(ComputeMode.GPU)));
  }

  /** A slow device gets only the mode that leaves it all of the work. */
  static List<InteriorPointOptions> affordableModes(Device device) {
    return TestDevices.isFast(device) ? modes(device) : List.of(modes(device).getLast());
  }

  static Solution assertOptimum(double optimum, HostProblem problem, InteriorPointOptions options) {
    Solution solution = assertStatus(SolutionStatus.OPTIMAL, problem, options);
    assertEquals(optimum, solution.objective(), 1e-6 * Math.max(Math.abs(optimum), 0.1));
    assertTrue(solution.violation() <= 1e-6, solution::toString);
    return solution;
  }

  static Solution assertStatus(
      SolutionStatus status, HostProblem problem, InteriorPointOptions options) {
    Solution solution = InteriorPoint.solve(problem, options);
    assertEquals(status, solution.status(), solution::toString);
    return solution;
  }
}
