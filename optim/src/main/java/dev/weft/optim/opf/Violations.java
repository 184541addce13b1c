package dev.weft.optim.opf;

import dev.weft.optim.opf.Violation.Kind;
import dev.weft.optim.opf.internal.formulation.Flow;
import dev.weft.optim.opf.internal.grid.Network;
import dev.weft.optim.opf.internal.grid.Network.Branch;
import dev.weft.optim.opf.internal.grid.Network.Bus;
import dev.weft.optim.opf.internal.grid.Network.Generator;
import dev.weft.optim.opf.internal.grid.Network.Range;
import dev.weft.optim.opf.internal.grid.OutputLimit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Checks a dispatch against its grid. The flows follow from the voltages, and not from the solver's
 * variables for them, which an infeasible point leaves free to disagree. Voltages and outputs are
 * not checked, since the solver never leaves their bounds.
 */
final class Violations {
  private static final double TOLERANCE = 1e-6;

  private final Network network;
  private final Dispatch dispatch;
  private final List<Violation> found = new ArrayList<>();

  /** What each bus lacks, in MW and MVAr. */
  private final double[] lackP;

  private final double[] lackQ;

  private Violations(Network network, Dispatch dispatch) {
    this.network = network;
    this.dispatch = dispatch;
    lackP = new double[network.buses.size()];
    lackQ = new double[lackP.length];
  }

  static List<Violation> of(PowerGrid grid, Dispatch dispatch) {
    Violations check = new Violations(grid.network, dispatch);
    for (int k = 0; k < grid.generatorCount(); k++) check.generator(k);
    for (int k = 0; k < grid.dcLineCount(); k++) {
      for (int end = 0; end < 2; end++)
        check.feed(
            grid.dcLineBus(k, end),
            dispatch.dcActivePower(k, end),
            dispatch.dcReactivePower(k, end));
    }
    grid.network.branches.forEach(check::branch);
    for (int bus = 0; bus < grid.busCount(); bus++) check.bus(bus);
    return check.found.stream()
        .sorted(Comparator.comparingDouble(v -> -check.perUnit(v.kind(), v.amount())))
        .toList();
  }

  private void generator(int k) {
    Generator generator = network.generators.get(k);
    double p = dispatch.activePower(k);
    double q = dispatch.reactivePower(k);
    feed(generator.bus(), p, q);
    double excess = 0;
    for (OutputLimit limit : generator.limits())
      excess = Math.max(excess, outside(limit.range(), (q - limit.slope() * p) / network.base));
    note(Kind.CAPABILITY, generator.number(), excess * network.base, generator.bus());
  }

  private void branch(Branch branch) {
    double load = 0;
    List<Flow> flows = Flow.of(branch);
    for (int end = 0; end < 2; end++) {
      double p = power(flows.get(2 * end));
      double q = power(flows.get(2 * end + 1));
      feed(flows.get(2 * end).bus(), -p, -q);
      load = Math.max(load, Math.hypot(p, q));
    }
    double overload = Math.max(load - branch.rating() * network.base, 0);
    note(Kind.RATING, branch.number(), overload, branch.from(), branch.to());
    double excess = outside(branch.angle(), angle(branch.from(), branch.to()));
    note(Kind.ANGLE, branch.number(), Math.toDegrees(excess), branch.from(), branch.to());
  }

  private double power(Flow flow) {
    double angle = angle(flow.bus(), flow.farBus());
    return network.base
        * flow.at(dispatch.voltage(flow.bus()), dispatch.voltage(flow.farBus()), angle);
  }

  private void bus(int place) {
    Bus bus = network.buses.get(place);
    double square = dispatch.voltage(place) * dispatch.voltage(place);
    double p = (bus.demandP() + bus.conductance() * square) * network.base;
    double q = (bus.demandQ() - bus.susceptance() * square) * network.base;
    note(Kind.ACTIVE_BALANCE, bus.number(), lackP[place] + p, place);
    note(Kind.REACTIVE_BALANCE, bus.number(), lackQ[place] + q, place);
  }

  private void feed(int bus, double p, double q) {
    lackP[bus] -= p;
    lackQ[bus] -= q;
  }

  private double angle(int from, int to) {
    return Math.toRadians(dispatch.angle(from) - dispatch.angle(to));
  }

  private void note(Kind kind, int number, double amount, int... places) {
    if (perUnit(kind, amount) <= TOLERANCE) return;
    List<Integer> buses =
        IntStream.of(places).mapToObj(i -> network.buses.get(i).number()).toList();
    found.add(new Violation(kind, number, buses, amount));
  }

  private double perUnit(Kind kind, double amount) {
    return Math.abs(kind == Kind.ANGLE ? Math.toRadians(amount) : amount / network.base);
  }

  private static double outside(Range range, double value) {
    return Math.abs(value - Math.clamp(value, range.low(), range.high()));
  }
}
