package dev.weft.optim;

import static dev.weft.optim.Solves.DEFAULTS;
import static dev.weft.optim.Solves.affordableModes;
import static dev.weft.optim.Solves.assertOptimum;
import static dev.weft.optim.Solves.assertStatus;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SaddlePointTest {
  /** Every local minimum is 0, and all other stationary points are at least 1. */
  private static Program wells(double... start) {
    return new Program(
        Program.start(DoubleStream.of(start)) + "; 1.." + start.length + ": min (x[i]^2 - 1)^2");
  }

  /** Every local minimum is 1, and each other axis is a saddle point or a maximum. */
  private static Program sphere(double... start) {
    double norm = Math.sqrt(DoubleStream.of(start).map(x -> x * x).sum());
    return new Program(
        Program.start(DoubleStream.of(start).map(x -> x / norm))
            + "; 1..%d: min i x[i]^2; ".formatted(start.length)
            + IntStream.rangeClosed(1, start.length)
                .mapToObj(i -> "x" + i + "^2")
                .collect(Collectors.joining(" + ", "", " = 1")));
  }

  @Test
  void noRandomStartEndsAtOne() {
    double[] all =
        LongStream.iterate(12345, seed -> seed * 48271 % Integer.MAX_VALUE)
            .skip(1)
            .limit(2000)
            .mapToDouble(seed -> 3.0 * seed / Integer.MAX_VALUE - 1.5)
            .toArray();
    for (int n : new int[] {10, 100}) {
      for (int from = 0; from < all.length; from += n) {
        double[] start = Arrays.copyOfRange(all, from, from + n);
        assertOptimum(0, wells(start), DEFAULTS);
        assertOptimum(1, sphere(start), DEFAULTS);
      }
    }
  }

  /**
   * Newton's steps have positive curvature all the way to the origin, and the determinant is
   * positive.
   */
  @OnEveryDevice
  void turnsAwayFromOneWithTwoDownwardDirections(Device device) {
    Program saddle = new Program("start 1 0.2 0.2; min 9 x1^2; 2..3: min (x[i]^2 - 1)^2");
    for (InteriorPointOptions options : affordableModes(device)) {
      List<Iteration> seen = new ArrayList<>();
      assertOptimum(0, saddle, options.withCallback(seen::add));
      assertTrue(seen.get(1).regularization() > 0);
      assertEquals(0, seen.getLast().regularization());
    }
  }

  @Test
  void leavesOneThatASymmetricStartLeadsTo() {
    assertOptimum(0, wells(0, 0, 0), DEFAULTS);
    assertOptimum(0, wells(0, 2, 0), DEFAULTS);
    assertOptimum(1, sphere(0, 0, 1, 1), DEFAULTS);
  }

  /** The violation has a saddle point at the origin, which must not count as infeasible. */
  @Test
  void aRestorationPassesOne() {
    for (String start : List.of("start 1E-9 1E-9 1", "start 0 0 1", "start 0 0 0")) {
      String rest = "; min x1^2 + 2 x2^2; x1^2 + x2^2 - x3^2 = 1; 1..2: -2 < x[i] < 2";
      assertOptimum(1, new Program(start + rest), DEFAULTS);
    }
  }

  @Test
  void anUnboundedProblemDiverges() {
    for (String start : List.of("start 1 0.3 0.2", "start 1 0 0"))
      assertStatus(
          SolutionStatus.DIVERGING, new Program(start + "; min x1^2 - x2^2 - x3^2"), DEFAULTS);
  }

  /** Each singular matrix has the host look for pivots, so they must stay few. */
  @Test
  void aValleyOfMinimaIsRegularizedOnce() {
    Solution solution =
        assertOptimum(0, new Program("start 9 5 1; min (x1 + x2 + x3)^4"), DEFAULTS);
    assertTrue(
        solution.freshFactorizations() < solution.iterations() / 2,
        solution.freshFactorizations() + " in " + solution);
  }
}
