package dev.weft.optim.opf.internal.formulation;

import dev.weft.optim.ProblemShape;
import dev.weft.optim.opf.internal.grid.Cost;
import dev.weft.optim.opf.internal.grid.DcLine;
import dev.weft.optim.opf.internal.grid.Network;
import dev.weft.optim.opf.internal.grid.Network.Branch;
import dev.weft.optim.opf.internal.grid.Network.Bus;
import dev.weft.optim.opf.internal.grid.Network.Generator;
import dev.weft.optim.opf.internal.grid.Network.Range;
import dev.weft.optim.opf.internal.grid.OutputLimit;
import dev.weft.sparse.HostMatrix;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Lays out a grid's program on the host, with voltages in polar form and a variable for each flow.
 *
 * <p>The variables are an angle and a magnitude for each bus, P and Q into each end of each branch,
 * P and Q of each generator, the flow and the two Q of each DC line, and the piecewise costs. The
 * rows are the P and Q balance of each bus, the two flow equations of each end, each end's rating,
 * and then linear rows. So a bus's balances, and an end's equations, have the same indices as its
 * variables.
 */
public final class Formulation {
  public final ProblemShape shape;
  public final List<BranchEnd> ends = new ArrayList<>();

  /** The linear part of the rows. Its entries come last in the Jacobian. */
  public final HostMatrix linear;

  /** The index of the first generator's P. */
  public final int firstOutput;

  /** A polynomial for each variable from {@link #firstOutput} on. */
  public final List<List<Double>> costs = new ArrayList<>();

  private final List<Range> variables = new ArrayList<>();
  private final List<Range> rows = new ArrayList<>();
  private final Entries terms = new Entries();

  private static final class Entries {
    final IntStream.Builder rows = IntStream.builder();
    final IntStream.Builder columns = IntStream.builder();
    final DoubleStream.Builder values = DoubleStream.builder();

    void add(int row, int column, double value) {
      addPlaces(row, column);
      values.add(value);
    }

    void addPlaces(int row, int... places) {
      for (int column : places) {
        rows.add(row);
        columns.add(column);
      }
    }
  }

  public Formulation(Network grid) {
    double origin = grid.buses.stream().filter(Bus::reference).findFirst().orElseThrow().angle();
    for (Bus bus : grid.buses) {
      variables.addAll(
          List.of(bus.reference() ? Range.at(bus.angle() - origin) : Range.ALL, bus.voltage()));
      rows.addAll(List.of(Range.at(-bus.demandP()), Range.at(-bus.demandQ())));
    }
    List<Range> ratings = new ArrayList<>();
    for (Branch branch : grid.branches) {
      for (BranchEnd end : BranchEnd.of(branch)) {
        addEnd(end, branch.rating());
        ratings.add(new Range(Range.ALL.low(), branch.rating() * branch.rating()));
      }
    }
    rows.addAll(ratings);
    firstOutput = variables.size();
    List<Cost> outputCosts = new ArrayList<>();
    for (Generator generator : grid.generators) {
      addGenerator(generator);
      outputCosts.addAll(List.of(generator.costOfP(), generator.costOfQ()));
    }
    for (DcLine line : grid.dcLines) {
      addDcLine(line);
      outputCosts.addAll(List.of(line.cost(), Cost.NONE, Cost.NONE));
    }
    outputCosts.forEach(cost -> costs.add(cost.coefficients()));
    for (int k = 0; k < outputCosts.size(); k++)
      addPiecewise(firstOutput + k, outputCosts.get(k).lines());
    for (Branch branch : grid.branches) {
      if (branch.angle().equals(Range.ALL)) continue;
      terms.add(rows.size(), 2 * branch.from(), 1);
      terms.add(rows.size(), 2 * branch.to(), -1);
      rows.add(branch.angle());
    }
    linear =
        HostMatrix.ofTriplets(
            rows.size(),
            variables.size(),
            terms.rows.build().toArray(),
            terms.columns.build().toArray(),
            terms.values.build().toArray());
    shape = shape(grid.buses.size());
  }

  private void addEnd(BranchEnd end, double rating) {
    ends.add(end);
    for (int part = 0; part < 2; part++) {
      terms.add(2 * end.bus() + part, variables.size(), 1);
      terms.add(rows.size(), variables.size(), -1);
      variables.add(new Range(-rating, rating));
      rows.add(Range.at(0));
    }
  }

  private void addGenerator(Generator generator) {
    terms.add(2 * generator.bus(), variables.size(), -1);
    terms.add(2 * generator.bus() + 1, variables.size() + 1, -1);
    for (OutputLimit limit : generator.limits()) {
      terms.add(rows.size(), variables.size(), -limit.slope());
      terms.add(rows.size(), variables.size() + 1, 1);
      rows.add(limit.range());
    }
    variables.addAll(List.of(generator.p(), generator.q()));
  }

  /** It adds only linear terms to the balances of its buses. */
  private void addDcLine(DcLine line) {
    terms.add(2 * line.from(), variables.size(), 1);
    terms.add(2 * line.to(), variables.size(), line.lossShare() - 1);
    rows.set(2 * line.to(), Range.at(rows.get(2 * line.to()).low() - line.fixedLoss()));
    terms.add(2 * line.from() + 1, variables.size() + 1, -1);
    terms.add(2 * line.to() + 1, variables.size() + 2, -1);
    variables.addAll(List.of(line.flow(), line.fromQ(), line.toQ()));
  }

  /** A variable that lies above all lines, in units that make it about as large as the output. */
  private void addPiecewise(int output, List<Cost.Line> lines) {
    if (lines.isEmpty()) return;
    double unit = 1 + lines.stream().mapToDouble(line -> Math.abs(line.slope())).max().orElse(0);
    for (Cost.Line line : lines) {
      terms.add(rows.size(), variables.size(), 1);
      terms.add(rows.size(), output, -line.slope() / unit);
      rows.add(new Range(line.intercept() / unit, Range.ALL.high()));
    }
    variables.add(Range.ALL);
    costs.add(List.of(0.0, unit));
  }

  /** The places are in the order in which {@code OptimalPowerFlow} stores the derivatives. */
  private ProblemShape shape(int buses) {
    Entries jacobian = new Entries();
    Entries hessian = new Entries();
    double[] flatStart = new double[variables.size()];
    for (int k = 0; k < ends.size(); k++) {
      int flow = 2 * (buses + k);
      int angle = 2 * ends.get(k).bus();
      int farAngle = 2 * ends.get(k).farBus();
      jacobian.addPlaces(flow, angle, farAngle, angle + 1, farAngle + 1);
      jacobian.addPlaces(flow + 1, angle, farAngle, angle + 1, farAngle + 1);
      jacobian.addPlaces(firstOutput + k, flow, flow + 1);
      hessian.addPlaces(angle, angle, farAngle, angle + 1, farAngle + 1);
      hessian.addPlaces(farAngle, farAngle, angle + 1, farAngle + 1);
      hessian.addPlaces(angle + 1, angle + 1, farAngle + 1);
      hessian.addPlaces(flow, flow);
      hessian.addPlaces(flow + 1, flow + 1);
    }
    for (int magnitude = 1; magnitude < 2 * buses; magnitude += 2) {
      jacobian.addPlaces(magnitude - 1, magnitude);
      jacobian.addPlaces(magnitude, magnitude);
      hessian.addPlaces(magnitude, magnitude);
      flatStart[magnitude] = 1;
    }
    for (int output = firstOutput; output < variables.size(); output++)
      hessian.addPlaces(output, output);
    int[] starts = linear.rowStarts();
    int[] columns = linear.columnIndices();
    for (int row = 0; row < rows.size(); row++) {
      for (int entry = starts[row]; entry < starts[row + 1]; entry++)
        jacobian.addPlaces(row, columns[entry]);
    }
    return ProblemShape.startingAt(flatStart)
        .withBounds(lows(variables), highs(variables))
        .withConstraints(lows(rows), highs(rows))
        .withJacobian(jacobian.rows.build().toArray(), jacobian.columns.build().toArray())
        .withHessian(hessian.rows.build().toArray(), hessian.columns.build().toArray());
  }

  private static double[] lows(List<Range> ranges) {
    return ranges.stream().mapToDouble(Range::low).toArray();
  }

  private static double[] highs(List<Range> ranges) {
    return ranges.stream().mapToDouble(Range::high).toArray();
  }
}
