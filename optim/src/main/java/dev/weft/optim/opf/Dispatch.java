package dev.weft.optim.opf;

import java.util.List;
import java.util.Objects;

/**
 * The state of a grid at a solution. Buses, generators and DC lines have their places in the {@link
 * PowerGrid}, counted from 0, and any other throws {@link IndexOutOfBoundsException}. It is
 * immutable, and holds no device memory.
 */
public final class Dispatch {
  private final PowerGrid grid;
  private final int firstOutput;
  private final double[] x;
  private final double[] multipliers;

  Dispatch(PowerGrid grid, int firstOutput, double[] x, double[] multipliers) {
    this.grid = grid;
    this.firstOutput = firstOutput;
    this.x = x;
    this.multipliers = multipliers;
  }

  /** A bus's voltage magnitude, per unit. */
  public double voltage(int bus) {
    return x[ofBus(bus) + 1];
  }

  /** A bus's voltage angle, in degrees from the first reference bus's. */
  public double angle(int bus) {
    return Math.toDegrees(x[ofBus(bus)]);
  }

  /** What one more MWh of demand at a bus would cost. */
  public double price(int bus) {
    return multipliers[ofBus(bus)] / grid.network.base;
  }

  /** A generator's output, in MW. */
  public double activePower(int generator) {
    return x[ofGenerator(generator)] * grid.network.base;
  }

  /** A generator's output, in MVAr. */
  public double reactivePower(int generator) {
    return x[ofGenerator(generator) + 1] * grid.network.base;
  }

  /**
   * The MW that a DC line feeds into the bus at an end, which is 0 for "from" and 1 for "to". It is
   * negative where the line draws power.
   */
  public double dcActivePower(int line, int end) {
    double flow = x[ofDcLine(line)];
    return grid.network.base
        * (Objects.checkIndex(end, 2) == 0
            ? -flow
            : grid.network.dcLines.get(line).delivered(flow));
  }

  /** The MVAr that a DC line feeds into the bus at an end, which is 0 or 1. */
  public double dcReactivePower(int line, int end) {
    return x[ofDcLine(line) + 1 + Objects.checkIndex(end, 2)] * grid.network.base;
  }

  /**
   * What these voltages and outputs break by more than 1e-6 per unit or radians, the largest first
   * by that measure. For an infeasible grid it shows where to look: the solver ends where the sum
   * of squared violations is least, which spreads a shortage over the buses around its cause.
   */
  public List<Violation> violations() {
    return Violations.of(grid, this);
  }

  private int ofDcLine(int line) {
    return firstOutput
        + 2 * grid.generatorCount()
        + 3 * Objects.checkIndex(line, grid.dcLineCount());
  }

  private int ofBus(int bus) {
    return 2 * Objects.checkIndex(bus, grid.busCount());
  }

  private int ofGenerator(int generator) {
    return firstOutput + 2 * Objects.checkIndex(generator, grid.generatorCount());
  }
}
