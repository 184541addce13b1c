package dev.weft.optim.opf.internal.formulation;

import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.RecordArray;
import dev.weft.optim.modeling.Bounded;
import dev.weft.optim.modeling.Constraints;
import dev.weft.optim.modeling.Model;
import dev.weft.optim.modeling.Variables;
import dev.weft.optim.opf.internal.formulation.Outputs.Linear;
import dev.weft.optim.opf.internal.grid.DcLine;
import dev.weft.optim.opf.internal.grid.Network;
import dev.weft.optim.opf.internal.grid.Network.Branch;
import dev.weft.optim.opf.internal.grid.Network.Bus;
import dev.weft.optim.opf.internal.grid.Network.Range;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A grid's model, with voltages in polar form and a variable for each flow. Its first variables are
 * each bus's angle and magnitude, and its first constraints each bus's balances of P and Q.
 */
public final class Formulation {
  private static final int ANGLE = 0;
  private static final int MAGNITUDE = 1;

  public final Model model = new Model();

  /** The position of the first of the {@link Outputs}. */
  public final int firstOutput;

  private final Owner owner;
  private final Network grid;
  private final Variables voltages;
  private final Variables flows;
  private final Variables outputs;
  private final Constraints balances;

  /** The owner gets the terms' data. */
  public Formulation(Network grid, Owner owner) {
    this.owner = owner;
    this.grid = grid;
    Outputs chosen = new Outputs(grid);
    voltages = model.variables(grid.buses.size(), 2);
    flows = model.variables(2 * grid.branches.size(), 2);
    outputs = within(model.variables(chosen.ranges.size()), chosen.ranges::get);
    balances = model.constraints(voltages.count());
    firstOutput = voltages.count() + flows.count();
    addBuses();
    addFlows();
    addRatings();
    addAngleLimits();
    addLinear(balances, chosen.draws);
    addLinear(within(model.constraints(chosen.limits.size()), chosen.limits::get), chosen.terms);
    addCosts(chosen.costs);
  }

  private void addBuses() {
    List<Bus> buses = grid.buses;
    double origin = buses.stream().filter(Bus::reference).findFirst().orElseThrow().angle();
    within(voltages, k -> k % 2 == MAGNITUDE ? buses.get(k / 2).voltage() : Range.ALL)
        .startingAt(k -> k % 2 == MAGNITUDE ? 1 : 0);
    for (int bus = 0; bus < buses.size(); bus++) {
      if (buses.get(bus).reference()) voltages.fix(2 * bus, buses.get(bus).angle() - origin);
    }
    double[] demands =
        buses.stream().flatMapToDouble(b -> DoubleStream.of(b.demandP(), b.demandQ())).toArray();
    for (DcLine line : grid.dcLines) demands[2 * line.to()] += line.fixedLoss();
    F64Array shunts =
        owner.upload(
            buses.stream()
                .flatMapToDouble(bus -> DoubleStream.of(bus.conductance(), -bus.susceptance()))
                .toArray());
    balances
        .plus(k -> shunts.get(k) * Math.pow(voltages.get(k / 2, MAGNITUDE), 2))
        .equalTo(k -> -demands[k]);
  }

  private void addFlows() {
    Flow[] all = grid.branches.stream().flatMap(b -> Flow.of(b).stream()).toArray(Flow[]::new);
    RecordArray<Flow> laws = owner.add(RecordArray.of(owner.device(), all));
    flows.between(k -> -grid.branches.get(k / 4).rating(), k -> grid.branches.get(k / 4).rating());
    balances.plus(all.length, k -> 2 * all[k].bus() + k % 2, flows::get);
    model.constraints(all.length, k -> power(laws.get(k)) - flows.get(k)).equalTo(0);
  }

  private double power(Flow flow) {
    return flow.at(
        voltages.get(flow.bus(), MAGNITUDE),
        voltages.get(flow.farBus(), MAGNITUDE),
        angle(flow.bus(), flow.farBus()));
  }

  private double angle(int from, int to) {
    return voltages.get(from, ANGLE) - voltages.get(to, ANGLE);
  }

  private void addRatings() {
    int[] rated =
        IntStream.range(0, 2 * grid.branches.size())
            .filter(end -> Double.isFinite(grid.branches.get(end / 2).rating()))
            .toArray();
    I32Array ends = owner.upload(rated);
    model
        .constraints(
            rated.length,
            k -> Math.pow(flows.get(ends.get(k), 0), 2) + Math.pow(flows.get(ends.get(k), 1), 2))
        .atMost(k -> Math.pow(grid.branches.get(rated[k] / 2).rating(), 2));
  }

  private void addAngleLimits() {
    List<Branch> limited =
        grid.branches.stream().filter(branch -> !branch.angle().equals(Range.ALL)).toList();
    I32Array from = owner.upload(limited.stream().mapToInt(Branch::from).toArray());
    I32Array to = owner.upload(limited.stream().mapToInt(Branch::to).toArray());
    within(
        model.constraints(limited.size(), k -> angle(from.get(k), to.get(k))),
        k -> limited.get(k).angle());
  }

  private void addLinear(Constraints constraints, List<Linear> terms) {
    I32Array output = owner.upload(terms.stream().mapToInt(Linear::output).toArray());
    F64Array factor = owner.upload(terms.stream().mapToDouble(Linear::factor).toArray());
    constraints.plus(
        terms.size(), k -> terms.get(k).row(), k -> factor.get(k) * outputs.get(output.get(k)));
  }

  private void addCosts(List<List<Double>> polynomials) {
    int width = polynomials.stream().mapToInt(List::size).max().orElse(0);
    double[] table = new double[polynomials.size() * width];
    for (int k = 0; k < polynomials.size(); k++) {
      for (int power = 0; power < polynomials.get(k).size(); power++)
        table[k * width + power] = polynomials.get(k).get(power);
    }
    F64Array costs = owner.upload(table).reshape(polynomials.size(), width);
    model.minimize(
        polynomials.size(),
        k -> {
          double sum = 0;
          for (int power = width - 1; power >= 0; power--)
            sum = sum * outputs.get(k) + costs.get(k, power);
          return sum;
        });
  }

  private static <B extends Bounded<B>> B within(B some, IntFunction<Range> range) {
    return some.between(k -> range.apply(k).low(), k -> range.apply(k).high());
  }
}
