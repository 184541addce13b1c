package dev.weft.bench.sparse;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.KrylovMethod;
import dev.weft.sparse.Preconditioner;
import dev.weft.sparse.SolveOptions;
import dev.weft.sparse.Solver;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * An iteration of plain conjugate gradients in f64, on a Poisson matrix. The time is that of a
 * whole solve, with its true residuals and its wait, over its iterations.
 */
public record CgIterations(String name, Target target, int dimensions, int gpuSide, int cpuSide)
    implements Workload {
  private static final int ITERATIONS = 200;

  /** Relative to the largest element of x. Rounding errors grow with each iteration. */
  private static final double TOLERANCE = 1e-8;

  public static CgIterations small() {
    return new CgIterations("cg-small", new Target.Ratio(0.25), 2, 256, 256);
  }

  public static CgIterations large() {
    return new CgIterations("cg-large", new Target.Ratio(0.55), 3, 200, 100);
  }

  @Override
  public Trial prepare(Device device) {
    int side = Workload.isGpu(device) ? gpuSide : cpuSide;
    HostMatrix host = dimensions == 2 ? HostMatrix.poisson2d(side) : HostMatrix.poisson3d(side);
    SolveOptions options =
        SolveOptions.defaults()
            .withPreconditioner(Preconditioner.none())
            .withTolerance(0)
            .withMaxIterations(ITERATIONS);
    Solver<Double> solver =
        Solver.of(KrylovMethod.CG, CsrMatrix.of(device, DType.F64, host), options);
    CounterRandom random = Inputs.fresh();
    F64Array b = F64Array.uninitialized(device, host.rows());
    F64Array x = F64Array.zeros(device, host.rows());
    device.forEach(host.rows(), i -> b.set(i, random.doubleAt(i)));
    Runnable solve =
        () -> {
          x.fill(0.0);
          int iterations = solver.solve(b, x).iterations();
          if (iterations != ITERATIONS)
            throw new WrongResultException("the solve ended after " + iterations + " iterations");
        };
    return new Trial(
        "poisson" + dimensions + "d:" + side,
        1,
        solve,
        () -> check(side, b.toArray(), x.toArray()),
        () -> {},
        ITERATIONS);
  }

  private void check(int side, double[] b, double[] x) {
    double largest = Arrays.stream(x).map(Math::abs).max().orElseThrow();
    if (largest == 0) throw new WrongResultException("x is still zero");
    double[] expected = reference(side, b);
    for (int i = 0; i < x.length; i++) requireClose(i, x[i], expected[i], TOLERANCE * largest);
  }

  /** The textbook's iteration on the stencil, with the streams' compensated sums. */
  private double[] reference(int side, double[] b) {
    double[] x = new double[b.length];
    double[] r = b.clone();
    double[] p = b.clone();
    double[] q = new double[b.length];
    double rho = dot(r, r);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
      Arrays.parallelSetAll(q, row -> stencil(dimensions, side, p, row));
      double alpha = rho / dot(p, q);
      Arrays.parallelSetAll(x, i -> x[i] + alpha * p[i]);
      Arrays.parallelSetAll(r, i -> r[i] - alpha * q[i]);
      double next = dot(r, r);
      double beta = next / rho;
      Arrays.parallelSetAll(p, i -> r[i] + beta * p[i]);
      rho = next;
    }
    return x;
  }

  static double stencil(int dimensions, int side, double[] x, int row) {
    double sum = 2 * dimensions * x[row];
    for (int stride = 1, rest = row; stride < x.length; stride *= side, rest /= side) {
      if (rest % side > 0) sum -= x[row - stride];
      if (rest % side < side - 1) sum -= x[row + stride];
    }
    return sum;
  }

  static double dot(double[] a, double[] b) {
    return IntStream.range(0, a.length).parallel().mapToDouble(i -> a[i] * b[i]).sum();
  }
}
