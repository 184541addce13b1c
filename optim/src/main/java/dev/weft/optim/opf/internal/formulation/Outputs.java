package dev.weft.optim.opf.internal.formulation;

import dev.weft.optim.opf.internal.grid.Cost;
import dev.weft.optim.opf.internal.grid.DcLine;
import dev.weft.optim.opf.internal.grid.Network;
import dev.weft.optim.opf.internal.grid.Network.Generator;
import dev.weft.optim.opf.internal.grid.Network.Range;
import dev.weft.optim.opf.internal.grid.OutputLimit;
import java.util.ArrayList;
import java.util.List;

/**
 * What a dispatch chooses: P and Q of each generator, the flow and the two Q of each DC line, and
 * then the piecewise costs. All their constraints are linear.
 */
final class Outputs {
  record Linear(int row, int output, double factor) {}

  final List<Range> ranges = new ArrayList<>();

  /** A polynomial for each. */
  final List<List<Double>> costs = new ArrayList<>();

  /** What they draw from the buses' balances. */
  final List<Linear> draws = new ArrayList<>();

  /** Their own constraints. */
  final List<Linear> terms = new ArrayList<>();

  final List<Range> limits = new ArrayList<>();

  Outputs(Network grid) {
    List<Cost> all = new ArrayList<>();
    for (Generator generator : grid.generators) {
      addGenerator(generator);
      all.addAll(List.of(generator.costOfP(), generator.costOfQ()));
    }
    for (DcLine line : grid.dcLines) {
      addDcLine(line);
      all.addAll(List.of(line.cost(), Cost.NONE, Cost.NONE));
    }
    all.forEach(cost -> costs.add(cost.coefficients()));
    for (int k = 0; k < all.size(); k++) addPiecewise(k, all.get(k).lines());
  }

  private void addGenerator(Generator generator) {
    int p = ranges.size();
    draws.add(new Linear(2 * generator.bus(), p, -1));
    draws.add(new Linear(2 * generator.bus() + 1, p + 1, -1));
    for (OutputLimit limit : generator.limits()) addLimit(p + 1, p, limit.slope(), limit.range());
    ranges.addAll(List.of(generator.p(), generator.q()));
  }

  private void addDcLine(DcLine line) {
    int flow = ranges.size();
    draws.add(new Linear(2 * line.from(), flow, 1));
    draws.add(new Linear(2 * line.to(), flow, line.lossShare() - 1));
    draws.add(new Linear(2 * line.from() + 1, flow + 1, -1));
    draws.add(new Linear(2 * line.to() + 1, flow + 2, -1));
    ranges.addAll(List.of(line.flow(), line.fromQ(), line.toQ()));
  }

  /** A variable that lies above all lines, in units that make it about as large as the output. */
  private void addPiecewise(int output, List<Cost.Line> lines) {
    if (lines.isEmpty()) return;
    double unit = 1 + lines.stream().mapToDouble(line -> Math.abs(line.slope())).max().orElse(0);
    for (Cost.Line line : lines) {
      Range above = new Range(line.intercept() / unit, Range.ALL.high());
      addLimit(ranges.size(), output, line.slope() / unit, above);
    }
    ranges.add(Range.ALL);
    costs.add(List.of(0.0, unit));
  }

  /** Keeps y - slope x in a range. */
  private void addLimit(int y, int x, double slope, Range range) {
    terms.add(new Linear(limits.size(), y, 1));
    terms.add(new Linear(limits.size(), x, -slope));
    limits.add(range);
  }
}
