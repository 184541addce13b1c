package dev.weft.bench.sparse;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.gnn.SparseTensor;
import dev.weft.gnn.SparseTensors;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A A in f32, with its pattern, for a matrix whose rows have entries in random columns. */
public final class SparseSquare implements Workload {
  private static final int DRAWS_A_ROW = 12;
  private static final int CHECKED_EVERY = 61;

  @Override
  public String name() {
    return "sparse-square";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.6);
  }

  @Override
  public Trial prepare(Device device) {
    int n = Workload.isGpu(device) ? 1 << 18 : 1 << 14;
    CounterRandom random = Inputs.fresh();
    int draws = n * DRAWS_A_ROW;
    HostMatrix host =
        HostMatrix.ofTriplets(
            n,
            n,
            IntStream.range(0, draws).map(i -> i / DRAWS_A_ROW).toArray(),
            IntStream.range(0, draws).map(i -> (int) (random.doubleAt(i) * n)).toArray(),
            IntStream.range(draws, 2 * draws).mapToDouble(random::floatAt).toArray());
    SparseTensor a = SparseTensors.of(CsrMatrix.of(device, DType.F32, host));
    var latest =
        new Object() {
          SparseTensor square = SparseTensors.empty(device, n, n);
        };
    Runnable call =
        () -> {
          latest.square.close();
          latest.square = a.matmul(a);
        };
    return new Trial(
        "%,d rows of %d".formatted(n, DRAWS_A_ROW), 3, call, () -> check(host, latest.square));
  }

  private static void check(HostMatrix a, SparseTensor square) {
    int[] starts = a.rowStarts();
    int[] columns = a.columnIndices();
    double[] values = a.values();
    int[] foundStarts = square.rowStarts().toIntArray();
    int[] foundColumns = square.columnIndices().toIntArray();
    float[] found = square.values().toFloatArray();
    for (int row = 0; row < a.rows(); row += CHECKED_EVERY) {
      Map<Integer, Double> sums = new TreeMap<>();
      for (int left = starts[row]; left < starts[row + 1]; left++) {
        for (int right = starts[columns[left]]; right < starts[columns[left] + 1]; right++)
          sums.merge(columns[right], values[left] * values[right], Double::sum);
      }
      int entry = foundStarts[row];
      requireClose(row, foundStarts[row + 1] - entry, sums.size(), 0);
      for (var sum : sums.entrySet()) {
        requireClose(entry, foundColumns[entry], sum.getKey(), 0);
        requireClose(entry, found[entry], sum.getValue(), 1e-6 * sum.getValue());
        entry++;
      }
    }
  }
}
