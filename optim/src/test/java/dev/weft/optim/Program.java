package dev.weft.optim;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.optim.internal.model.Nlp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * A nonlinear program, stated as it is printed. Semicolons separate these statements:
 *
 * <pre>
 * start 1 5        x1 and x2 start here
 * u := 2           so does u; others start at 0
 * min x1 x2^2      is added to the objective
 * 0 &lt; x1 &lt; 5       bounds, since x1 stands alone; also with &gt; or =
 * x1 + x2 = 3      a constraint, with a constant on the right
 * 1..9: x[i] &gt; i   a statement for each i
 * </pre>
 */
class Program implements HostProblem {
  private static final double NONE = Double.POSITIVE_INFINITY;
  private static final Pattern RANGE = Pattern.compile("(?s)(\\d+)\\.\\.(\\d+):(.*)");

  /** Each variable's lower bound, upper bound and start. */
  private final List<double[]> variables = new ArrayList<>();

  private final Map<String, Integer> names = new HashMap<>();
  private final List<Formula> objective = new ArrayList<>();
  private final List<List<Formula>> rows = new ArrayList<>();
  private final List<double[]> ranges = new ArrayList<>();
  private final List<Derivative> jacobian = new ArrayList<>();
  private final List<Derivative> hessian = new ArrayList<>();
  private boolean hasHessian = true;

  /** Of one term, in a constraint or in the objective, which is row -1. So places repeat. */
  private record Derivative(Formula term, int row, int first, int second) {}

  Program(String text) {
    for (String statement : text.split(";", -1)) {
      Matcher range = RANGE.matcher(statement.strip());
      if (!range.matches()) state(statement.strip(), 0);
      else
        for (int i = Integer.parseInt(range.group(1)); i <= Integer.parseInt(range.group(2)); i++)
          state(range.group(3).strip(), i);
    }
  }

  static String start(DoubleStream values) {
    return values.mapToObj(Double::toString).collect(Collectors.joining(" ", "start ", ""));
  }

  Program withoutHessian() {
    hasHessian = false;
    return this;
  }

  private void state(String statement, int i) {
    String[] parts = statement.split(":=|[<>=]", -1);
    ToDoubleFunction<String> constant = text -> Formula.value(read(text, i));
    if (statement.startsWith("start ")) {
      String[] values = statement.split("\\s+", -1);
      for (int k = 1; k < values.length; k++) state("x" + k + " := " + values[k], i);
    } else if (statement.startsWith("min ")) {
      objective.addAll(differentiated(read(statement.substring(4), i), -1));
    } else if (statement.contains(":=")) {
      variable(parts[0], i)[2] = constant.applyAsDouble(parts[1]);
    } else {
      String middle = parts[parts.length - 2].strip();
      boolean isBound = middle.matches("[a-z]+(\\d*|\\[[^]]*])");
      double[] range = isBound ? variable(middle, i) : new double[] {-NONE, NONE};
      if (parts.length == 3) range[0] = constant.applyAsDouble(parts[0]);
      if (!statement.contains("<")) range[0] = constant.applyAsDouble(parts[1]);
      if (!statement.contains(">")) range[1] = constant.applyAsDouble(parts[parts.length - 1]);
      if (isBound) return;
      rows.add(differentiated(read(middle, i), rows.size()));
      ranges.add(range);
    }
  }

  private double[] variable(String name, int i) {
    return variables.get(read(name, i).getFirst().variables().getFirst());
  }

  private List<Formula> read(String text, int i) {
    return Formula.terms(
        text,
        i,
        name -> {
          if (names.putIfAbsent(name, names.size()) == null)
            variables.add(new double[] {-NONE, NONE, 0});
          return names.get(name);
        });
  }

  private List<Formula> differentiated(List<Formula> terms, int row) {
    for (Formula term : terms) {
      for (int first : term.variables()) {
        if (row >= 0) jacobian.add(new Derivative(term, row, first, -1));
        for (int second : term.variables())
          if (second <= first) hessian.add(new Derivative(term, row, first, second));
      }
    }
    return terms;
  }

  @Override
  public ProblemShape shape() {
    ProblemShape shape =
        ProblemShape.startingAt(column(variables, 2))
            .withBounds(column(variables, 0), column(variables, 1))
            .withConstraints(column(ranges, 0), column(ranges, 1))
            .withJacobian(places(jacobian, Derivative::row), places(jacobian, Derivative::first));
    if (!hasHessian) return shape;
    return shape.withHessian(
        places(hessian, Derivative::first), places(hessian, Derivative::second));
  }

  @Override
  public double objective(double[] x) {
    return Formula.value(objective, x);
  }

  @Override
  public void gradient(double[] x, double[] gradient) {
    Arrays.fill(gradient, 0);
    for (Formula term : objective)
      for (int k : term.variables()) gradient[k] += term.at(x, k, -1).first();
  }

  @Override
  public void constraints(double[] x, double[] values) {
    Arrays.setAll(values, j -> Formula.value(rows.get(j), x));
  }

  @Override
  public void jacobian(double[] x, double[] values) {
    Arrays.setAll(values, k -> jacobian.get(k).term.at(x, jacobian.get(k).first, -1).first());
  }

  @Override
  public void hessian(double[] x, double weight, double[] multipliers, double[] values) {
    int k = 0;
    for (Derivative d : hessian)
      values[k++] =
          (d.row < 0 ? weight : multipliers[d.row]) * d.term.at(x, d.first, d.second).mixed();
  }

  /** The same program over a device's arrays. */
  DeviceProblem on(Device device) {
    Nlp copying = Evaluator.of(this, device);
    return new DeviceProblem() {
      @Override
      public Device device() {
        return device;
      }

      @Override
      public ProblemShape shape() {
        return Program.this.shape();
      }

      @Override
      public double objective(F64Array x) {
        return Program.this.objective(x.toArray());
      }

      @Override
      public void gradient(F64Array x, F64Array gradient) {
        copying.gradient(x, gradient);
      }

      @Override
      public void constraints(F64Array x, F64Array values) {
        copying.constraints(x, values);
      }

      @Override
      public void jacobian(F64Array x, F64Array values) {
        copying.jacobian(x, values);
      }

      @Override
      public void hessian(F64Array x, double weight, F64Array multipliers, F64Array values) {
        copying.hessian(x, weight, multipliers, values);
      }
    };
  }

  private static double[] column(List<double[]> table, int k) {
    return table.stream().mapToDouble(row -> row[k]).toArray();
  }

  private static int[] places(List<Derivative> derivatives, ToIntFunction<Derivative> place) {
    return derivatives.stream().mapToInt(place).toArray();
  }
}
