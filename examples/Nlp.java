import dev.weft.*;
import dev.weft.optim.*;
import dev.weft.optim.modeling.*;
import dev.weft.parallel.*;
import dev.weft.sparse.*;
import dev.weft.sparse.lu.*;

// Nonlinear programs: HiOp's four sparse examples, and problem 71 of Hock and Schittkowski.
// usage: Nlp [ex1|ex2|ex3|ex4|hs71] [N] [--mode auto|cpu|hybrid|gpu] [--log] [--json]

static final double NONE = Double.POSITIVE_INFINITY;

/** The constraint low <= a x[0] + b x[other] <= high. */
record Row(double low, double a, double b, int other, double high) {}

/** The cost of one variable: quartic (x - 1)^4 / 4 + square x^2 / 2 + linear x. */
record Cost(double quartic, double square, double linear) {
  double value(double x) {
    return quartic * Math.pow(x - 1, 4) / 4 + square * x * x / 2 + linear * x;
  }

  double slope(double x) {
    return quartic * (x - 1) * (x - 1) * (x - 1) + square * x + linear;
  }

  double curvature(double x) {
    return 3 * quartic * (x - 1) * (x - 1) + square;
  }
}

/** A sum of costs under linear constraints, evaluated by kernels. */
record Separable(ProblemShape shape, Cost cost, CsrMatrix<Double> rows) implements DeviceProblem {
  static Separable of(Device device, Cost cost, double[] lower, double[] upper, List<Row> rows) {
    int n = lower.length;
    int[] rowOf = IntStream.range(0, 2 * rows.size()).map(k -> k / 2).toArray();
    int[] columnOf = rows.stream().flatMapToInt(row -> IntStream.of(0, row.other)).toArray();
    double[] values = rows.stream().flatMapToDouble(row -> DoubleStream.of(row.a, row.b)).toArray();
    int[] diagonal = IntStream.range(0, n).toArray();
    ProblemShape shape =
        ProblemShape.startingAt(new double[n])
            .withBounds(lower, upper)
            .withConstraints(
                rows.stream().mapToDouble(Row::low).toArray(),
                rows.stream().mapToDouble(Row::high).toArray())
            .withJacobian(rowOf, columnOf)
            .withHessian(diagonal, diagonal);
    HostMatrix matrix = HostMatrix.ofTriplets(rows.size(), n, rowOf, columnOf, values);
    return new Separable(shape, cost, CsrMatrix.of(device, DType.F64, matrix));
  }

  @Override
  public Device device() {
    return rows.device();
  }

  @Override
  public double objective(F64Array x) {
    F64Array sum = F64Array.zeros(device(), 1);
    Reduce.all(Input.of(x).map(DType.F64, cost::value), Monoid.sum(DType.F64), sum);
    return sum.get(0);
  }

  @Override
  public void gradient(F64Array x, F64Array gradient) {
    device().forEach(x.length(), i -> gradient.set(i, cost.slope(x.get(i))));
  }

  @Override
  public void constraints(F64Array x, F64Array values) {
    rows.multiply(x, values);
  }

  @Override
  public void jacobian(F64Array x, F64Array values) {
    values.copyFrom(rows.values());
  }

  @Override
  public void hessian(F64Array x, double weight, F64Array multipliers, F64Array values) {
    device().forEach(x.length(), i -> values.set(i, weight * cost.curvature(x.get(i))));
  }
}

/** Ex1 is convex. Ex2 is not, and repeats a row, so its Jacobian lacks full rank. */
static Separable quartic(Device device, int n, boolean convex) {
  double[] lower = filled(n, 0.5);
  double[] upper = filled(n, NONE);
  set(lower, -NONE, 0, convex ? 1.5 : 1);
  upper[2] = 10;
  List<Row> rows = new ArrayList<>(List.of(new Row(10, 4, 2, 1, 10), new Row(5, 2, 1, 2, NONE)));
  for (int i = 3; i < n; i++) rows.add(new Row(1, 2, 0.5, i, 2.0 * n));
  if (!convex) rows.addAll(List.of(new Row(-NONE, 4, 2, 2, 19), rows.getFirst()));
  return Separable.of(
      device, convex ? new Cost(1, 0, 0) : new Cost(-0.1, 1, 0), lower, upper, rows);
}

/** Ex3 wants one sum to be both near 10 and below 5. */
static Separable infeasible(Device device, int n) {
  List<Row> rows = new ArrayList<>(List.of(new Row(10 - 1e-6, 1, 1, n - 1, 10 + 1e-6)));
  rows.addAll(Collections.nCopies(n - 2, new Row(3 - 1e-6, 1, 1, n - 1, 5 - 1e-6)));
  return Separable.of(device, new Cost(0, 0, 1), new double[n], filled(n, NONE), rows);
}

/** Ex4 is concave, and starts at a maximum. */
static final class Concave implements HostProblem {
  @Override
  public ProblemShape shape() {
    return ProblemShape.startingAt(0, 0)
        .withBounds(filled(2, 0), filled(2, 11))
        .withConstraints(new double[] {0, -NONE, -NONE, -NONE}, new double[] {NONE, 10, 64, 100})
        .withJacobian(new int[] {0, 0, 1, 1, 2, 3}, new int[] {0, 1, 0, 1, 1, 0})
        .withHessian(new int[] {0, 1}, new int[] {0, 1});
  }

  @Override
  public double objective(double[] x) {
    return -3 * x[0] * x[0] - 2 * x[1] * x[1];
  }

  @Override
  public void gradient(double[] x, double[] gradient) {
    set(gradient, -6 * x[0], -4 * x[1]);
  }

  @Override
  public void constraints(double[] x, double[] values) {
    set(values, x[1] - 0.06 * x[0] * x[0], x[1] + 0.05 * x[0] * x[0], x[1] * x[1], x[0] * x[0]);
  }

  @Override
  public void jacobian(double[] x, double[] values) {
    set(values, -0.12 * x[0], 1, 0.1 * x[0], 1, 2 * x[1], 2 * x[0]);
  }

  @Override
  public void hessian(double[] x, double weight, double[] m, double[] values) {
    set(values, -6 * weight - 0.12 * m[0] + 0.1 * m[1] + 2 * m[3], -4 * weight + 2 * m[2]);
  }
}

// A model needs no derivatives.
static Model hs71() {
  Model model = new Model();
  Variables x = model.variables(4).between(1, 5).startingAt(1, 5, 5, 1);
  model.minimize(() -> x.get(0) * x.get(3) * (x.get(0) + x.get(1) + x.get(2)) + x.get(2));
  model.constraint(() -> x.get(0) * x.get(1) * x.get(2) * x.get(3)).atLeast(25);
  model.constraints(1).plus(4, _ -> 0, i -> x.get(i) * x.get(i)).equalTo(40);
  return model;
}

static double[] filled(int n, double value) {
  return DoubleStream.generate(() -> value).limit(n).toArray();
}

static void set(double[] vector, double... values) {
  System.arraycopy(values, 0, vector, 0, values.length);
}

static Solution solve(String name, int n, Device device, InteriorPointOptions options) {
  return switch (name) {
    // Its minimum is so flat that the small errors of many variables would add up.
    case "ex1" -> InteriorPoint.solve(quartic(device, n, true), options.withTolerance(1e-10));
    case "ex2" -> InteriorPoint.solve(quartic(device, n, false), options);
    case "ex3" -> InteriorPoint.solve(infeasible(device, n), options);
    case "ex4" -> InteriorPoint.solve(new Concave(), options);
    default -> InteriorPoint.solve(hs71().on(device), options);
  };
}

static void check(String name, int n, Solution solution) {
  double optimum =
      switch (name) {
        case "ex1" -> 113.0 / 1024;
        case "ex2" -> 2.9739351174675 + 0.1234375 * (n - 3);
        case "ex4" -> -40200.0 / 121;
        case "hs71" -> 17.01401728916;
        default -> Double.NaN;
      };
  if (!(Math.abs(solution.objective() / optimum - 1) <= 1e-6))
    throw new AssertionError(solution + ", but the optimum is " + optimum);
}

void main(String[] arguments) {
  List<String> words = new ArrayList<>(List.of(arguments));
  words.replaceAll(word -> word.toLowerCase(Locale.ROOT));
  boolean json = words.remove("--json");
  InteriorPointOptions options = InteriorPointOptions.defaults();
  if (words.remove("--log")) options = options.withLog(System.err::println);
  String name = take(words, "ex[1-4]|hs71", "hs71");
  int n = Integer.parseInt(take(words, "\\d{1,7}", "500"));
  String where = words.remove("--mode") ? take(words, "auto|cpu|hybrid|gpu", "") : "auto";
  if (!words.isEmpty() || where.isEmpty())
    refuse(
        json, "Expected [ex1|ex2|ex3|ex4|hs71] [N] [--mode auto|cpu|hybrid|gpu] [--log] [--json]");
  if (n < 3 && name.matches("ex[1-3]")) refuse(json, "N must be at least 3");
  ComputeMode mode = ComputeMode.valueOf(where.toUpperCase(Locale.ROOT));
  Device device = Device.best();
  try {
    if (mode != ComputeMode.AUTO) device = LuOptions.defaults().withMode(mode).dataDevice();
  } catch (IllegalArgumentException noGpu) {
    refuse(json, String.valueOf(noGpu.getMessage()));
  }

  Solution solution = solve(name, n, device, options.withMode(mode));
  String format =
      json
          ? "{\"status\":\"%s\",\"objective\":%s,\"iterations\":%s,\"device\":\"%s\",\"mode\":\"%s\"}"
          : "status      %s%nobjective   %s%niterations  %s%ndevice      %s, mode %s";
  IO.println(
      format.formatted(
          solution.status(),
          solution.objective(),
          solution.iterations(),
          solution.device(),
          solution.mode()));
  if (solution.status() != SolutionStatus.OPTIMAL) System.exit(1);
  check(name, n, solution);
}

/** Removes the first word that matches. */
static String take(List<String> words, String pattern, String otherwise) {
  Optional<String> word = words.stream().filter(w -> w.matches(pattern)).findFirst();
  word.ifPresent(words::remove);
  return word.orElse(otherwise);
}

static void refuse(boolean json, String why) {
  System.err.println(why);
  String quoted = why.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\p{Cntrl}", " ");
  if (json) IO.println("{\"status\":\"error\",\"error\":\"" + quoted + "\"}");
  System.exit(2);
}
