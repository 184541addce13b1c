package dev.weft.bench.startup;

import dev.weft.Device;
import dev.weft.tensor.Fft;
import dev.weft.tensor.Indexing;
import dev.weft.tensor.LinearAlgebra;
import dev.weft.tensor.RandomTensors;
import dev.weft.tensor.Reductions;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Scans;
import dev.weft.tensor.Sorting;
import dev.weft.tensor.Statistics;
import dev.weft.tensor.Tensor;
import java.util.Arrays;

/**
 * A short script as a user of NumPy would write it, in which every call is the first of its kind.
 */
final class Analyses {
  private static final int ROWS = 20_000;
  private static final int COLUMNS = 24;

  private Analyses() {}

  /** Prints whether the results are those that such data must give. */
  static void main() {
    RandomTensors random = RandomTensors.of(Device.best(), 1);
    Tensor x = random.normal(ScalarType.F64, ROWS, COLUMNS).multiply(3).add(5).eval();
    Tensor z = x.subtract(x.mean(0)).divide(Statistics.standardDeviation(x, 0)).eval();
    Tensor weights = random.uniform(ScalarType.F64, COLUMNS, 1);
    Tensor y = z.matmul(weights).eval();
    boolean[] checks = {
      isNear(LinearAlgebra.trace(Statistics.correlation(z.transpose())), COLUMNS, 1e-9),
      isNear(Statistics.median(x, 0).mean(), 5, 0.1),
      isNear(Statistics.histogram(z, 50, -9, 9).sum(), ROWS * COLUMNS, 0),
      isNear(z.abs().greater(3).mean(), 0.0027, 0.001),
      isNear(LinearAlgebra.leastSquares(z, y).subtract(weights).abs().max(), 0, 1e-9),
      isNear(Scans.cumulativeSum(y, 0).get(ROWS - 1), 0, 1e-6),
      isNear(Sorting.argSort(y, 0).get(0).subtract(Reductions.argMin(y, 0)), 0, 0),
      isNear(Reductions.softmax(z, 1).sum(), ROWS, 1e-6),
      isNear(Reductions.argMax(z, 1).mean(), (COLUMNS - 1) / 2.0, 0.5),
      isNear(Indexing.nonZero(y.greater(0)).mean(), ROWS / 2.0, 500),
      isNear(Fft.forwardReal(y, 0).abs().get(0), 0, 1e-6),
      isNear(LinearAlgebra.norm(z, 0).max(), Math.sqrt(ROWS), 1e-9)
    };
    IO.println(Arrays.toString(checks));
  }

  private static boolean isNear(Tensor one, double expected, double tolerance) {
    return Math.abs(one.cast(ScalarType.F64).toDoubleArray()[0] - expected) <= tolerance;
  }
}
