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
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import java.util.stream.IntStream;

/** A sparse matrix times a vector, in f64, for the 7-point Poisson matrix. */
public final class Spmv implements Workload {
  /** Seven roundings of at most half an ulp, in partial sums below 8. */
  private static final double TOLERANCE = 3.5 * Math.ulp(4.0);

  @Override
  public String name() {
    return "spmv";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.6);
  }

  @Override
  public Trial prepare(Device device) {
    int side = Workload.isGpu(device) ? 200 : 100;
    int n = side * side * side;
    CsrMatrix<Double> matrix = CsrMatrix.of(device, DType.F64, HostMatrix.poisson3d(side));
    CounterRandom random = Inputs.fresh();
    F64Array x = F64Array.uninitialized(device, n);
    F64Array y = F64Array.zeros(device, n);
    device.forEach(n, i -> x.set(i, random.doubleAt(i)));
    return new Trial(
        "poisson3d:" + side,
        10,
        () -> matrix.multiply(x, y),
        () -> check(side, x.toArray(), y.toArray()));
  }

  private static void check(int side, double[] x, double[] y) {
    IntStream.range(0, y.length)
        .parallel()
        .forEach(row -> requireClose(row, y[row], stencil(side, x, row), TOLERANCE));
  }

  /** The inputs are multiples of 2^-53 below 1, so this sum of integers is exact. */
  private static double stencil(int side, double[] x, int row) {
    long sum = 6 * units(x[row]);
    for (int stride = 1; stride < x.length; stride *= side) {
      int place = row / stride % side;
      if (place > 0) sum -= units(x[row - stride]);
      if (place < side - 1) sum -= units(x[row + stride]);
    }
    return (double) sum * 0x1p-53;
  }

  private static long units(double value) {
    return (long) (value * 0x1p53);
  }
}
