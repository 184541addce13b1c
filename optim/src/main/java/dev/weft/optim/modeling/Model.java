package dev.weft.optim.modeling;

import dev.weft.Device;
import dev.weft.Owner;
import dev.weft.optim.ProblemShape;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.DoubleStream;

/**
 * An optimization problem, stated by its variables and by the terms of its objective and its
 * constraints. Weft derives the gradient, the Jacobian, the Hessian and their patterns. One thread
 * builds a model at a time.
 *
 * {@snippet :
 * Model model = new Model();
 * Variables x = model.variables(100).between(0, 1);
 * model.minimize(99, i -> Math.pow(x.get(i + 1) - x.get(i), 2));
 * model.constraint(() -> x.get(0) * x.get(99)).equalTo(0.25);
 * Solution solution = InteriorPoint.solve(model.on(Device.best()), InteriorPointOptions.defaults());
 * }
 */
public final class Model {
  private static final AtomicInteger MADE = new AtomicInteger();

  /** Tells its variables from those of other models, in kernels too. */
  private final int number = MADE.incrementAndGet();

  private final List<Variables> variables = new ArrayList<>();
  private final List<Constraints> constraints = new ArrayList<>();
  private final List<Family> ofObjective = new ArrayList<>();
  private final List<Family> ofConstraints = new ArrayList<>();

  /** An empty model. */
  public Model() {}

  /** Adds a vector of variables. */
  public Variables variables(int count) {
    return variables(1, count);
  }

  /** Adds a table of variables. */
  public Variables variables(int rows, int columns) {
    int first = nextAfter(variables, Math.min(rows, columns), (long) rows * columns, "variables");
    variables.add(new Variables(number, first, rows, columns));
    return variables.getLast();
  }

  /** Adds a term to the objective. */
  public void minimize(Formula term) {
    minimize(1, _ -> term.value());
  }

  /** Adds a family of terms to the objective, with indices from 0. */
  public void minimize(int terms, Term term) {
    ofObjective.add(Family.of(terms, _ -> 0, term));
  }

  /** Adds one constraint. */
  public Constraints constraint(Formula term) {
    return constraints(1, _ -> term.value());
  }

  /** Adds a constraint for each term of a family. */
  public Constraints constraints(int count, Term term) {
    return constraints(count).plus(term);
  }

  /** Adds constraints that have no terms yet. */
  public Constraints constraints(int count) {
    int first = nextAfter(constraints, count, count, "constraints");
    constraints.add(new Constraints(first, count, ofConstraints));
    return constraints.getLast();
  }

  /**
   * The problem as the model states it now. It evaluates each term once, at the start, to find the
   * variables that it reads, and waits for that. The terms' device arrays must be on this device.
   *
   * @throws IllegalArgumentException if some constraints have no bounds, or bounds admit no value
   * @throws dev.weft.KernelCompileException if a term cannot be compiled or differentiated
   */
  public CompiledModel on(Device device) {
    for (Constraints some : constraints) {
      if (!some.hasBounds && some.count > 0)
        throw new IllegalArgumentException(
            "Constraint "
                + some.first
                + " has no bounds. Give them with equalTo, atLeast, atMost or between");
    }
    double[] start = joined(variables, some -> some.start);
    ProblemShape bounds =
        ProblemShape.startingAt(start)
            .withBounds(joined(variables, v -> v.lower), joined(variables, v -> v.upper))
            .withConstraints(joined(constraints, c -> c.lower), joined(constraints, c -> c.upper));
    return Owner.build(
        device,
        owner ->
            new CompiledModel(
                owner,
                bounds,
                new Terms(owner, number, ofObjective, start),
                new Terms(owner, number, ofConstraints, start)));
  }

  private static int nextAfter(List<? extends Bounded<?>> all, int least, long more, String what) {
    if (least < 0) throw new IllegalArgumentException("There cannot be " + least + " " + what);
    int next = all.isEmpty() ? 0 : all.getLast().first + all.getLast().count;
    if (next + more > Terms.MAX_ENTRIES)
      throw new IllegalArgumentException("A model has at most " + Terms.MAX_ENTRIES + " " + what);
    return next;
  }

  private static <B> double[] joined(List<B> all, Function<B, double[]> part) {
    return all.stream().map(part).flatMapToDouble(DoubleStream::of).toArray();
  }
}
