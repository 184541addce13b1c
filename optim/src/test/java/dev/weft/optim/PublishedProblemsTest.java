package dev.weft.optim;

import static dev.weft.optim.Solves.DEFAULTS;
import static dev.weft.optim.Solves.affordableModes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.testing.OnFastDevices;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The iterations of Ipopt 3.14.19 are those that {@link IpoptComparisonTest} prints. */
class PublishedProblemsTest {
  private static void assertAsQuickAsIpopt(int ipoptIterations, List<Published> problems) {
    int iterations =
        problems.stream().mapToInt(p -> p.assertSolved(p.program(), DEFAULTS).iterations()).sum();
    assertTrue(iterations <= 1.2 * ipoptIterations, iterations + " iterations");
  }

  @Test
  void solvesHockAndSchittkowskisProblems() {
    assertEquals(81, Published.hockSchittkowski().size());
    assertAsQuickAsIpopt(984, Published.hockSchittkowski());
  }

  @Test
  void solvesControlProblems() {
    assertAsQuickAsIpopt(159, Published.control(400));
  }

  /** They have negative curvature, dependent rows and a degenerate optimum. */
  @OnFastDevices
  void solvesHardOnesInEveryMode(Device device) {
    for (InteriorPointOptions options : affordableModes(device)) {
      for (String name : List.of("hs7", "hs55", "hs108"))
        Published.named(name).assertSolved(Published.named(name).program(), options);
    }
  }

  @Test
  void aTighterFeasibilityToleranceComesNearerToACusp() {
    Solution solution =
        InteriorPoint.solve(
            Published.named("hs13").program(), DEFAULTS.withFeasibilityTolerance(1e-14));
    assertEquals(1, solution.objective(), 1e-4, solution::toString);
  }
}
