package dev.weft.bench.sparse;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.Scope;
import dev.weft.bench.dense.TensorTrials;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.gnn.Aggregation;
import dev.weft.gnn.SparseTensor;
import dev.weft.gnn.SparseTensors;
import dev.weft.gnn.Structure;
import dev.weft.tensor.Tensor;

/** The products of graph networks in f32, on a graph whose row lengths are very uneven. */
public final class GraphProduct implements Workload {
  private static final int DRAWS_A_NODE = 64;

  /** The check takes the longest row, and every so many after it. */
  private static final int CHECKED_EVERY = 61;

  private enum Kind {
    SUM,
    MAX,
    DOTS
  }

  private final String name;
  private final Kind kind;
  private final int width;
  private final double ratio;

  private GraphProduct(String name, Kind kind, int width, double ratio) {
    this.name = name;
    this.kind = kind;
    this.width = width;
    this.ratio = ratio;
  }

  public static GraphProduct spmm(int width, double ratio) {
    return new GraphProduct("spmm-" + width, Kind.SUM, width, ratio);
  }

  public static GraphProduct spmmMax() {
    return new GraphProduct("spmm-max-64", Kind.MAX, 64, 0.02);
  }

  public static GraphProduct sddmm() {
    return new GraphProduct("sddmm-64", Kind.DOTS, 64, 0.12);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Target target() {
    return new Target.Ratio(ratio);
  }

  @Override
  public Trial prepare(Device device) {
    int nodes = Workload.isGpu(device) ? 1 << 18 : 1 << 14;
    SparseTensor a = skewedGraph(device, nodes);
    Tensor x = TensorTrials.matrix(device, Inputs.fresh(), nodes, width);
    Tensor seed = kind == Kind.DOTS ? TensorTrials.matrix(device, Inputs.fresh(), nodes, width) : x;
    return TensorTrials.of(
        "%,d entries x %d".formatted(a.entries(), width),
        3,
        () ->
            switch (kind) {
              case SUM -> a.matmul(x);
              case MAX -> a.matmulWithWinners(x, Aggregation.MAX).values();
              case DOTS -> a.sddmm(seed, x).values();
            },
        result -> check(a, x.toFloatArray(), seed.toFloatArray(), result));
  }

  /** An entry's row is floor(n u^3) and its column is uniform. Repeats are merged. */
  private static SparseTensor skewedGraph(Device device, int nodes) {
    try (var _ = Scope.open()) {
      int draws = DRAWS_A_NODE * nodes;
      CounterRandom random = Inputs.fresh();
      I32Array rows = I32Array.uninitialized(device, draws);
      I32Array columns = I32Array.uninitialized(device, draws);
      device.forEach(
          draws,
          i -> {
            double u = random.floatAt(2L * i);
            rows.set(i, (int) (u * u * u * nodes));
            columns.set(i, (int) (random.floatAt(2L * i + 1) * nodes));
          });
      Tensor values = Tensor.of(Inputs.floats(device, Inputs.fresh(), draws));
      return Structure.coalesce(
              SparseTensors.ofCoo(nodes, nodes, Tensor.of(rows), Tensor.of(columns), values))
          .keep();
    }
  }

  private void check(SparseTensor a, float[] x, float[] seed, float[] result) {
    int[] starts = a.rowStarts().toIntArray();
    int[] columns = a.columnIndices().toIntArray();
    float[] values = a.values().toFloatArray();
    for (int row = 0; row < a.rows(); row += CHECKED_EVERY) {
      double[] totals = new double[width];
      for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
        double dot = 0;
        for (int j = 0; j < width; j++) {
          double element = x[columns[entry] * width + j];
          double term = values[entry] * element;
          totals[j] = kind == Kind.MAX ? Math.max(totals[j], term) : totals[j] + term;
          dot += seed[row * width + j] * element;
        }
        if (kind == Kind.DOTS) requireClose(entry, result[entry], dot, 1e-5 * dot);
      }
      for (int j = 0; kind != Kind.DOTS && j < width; j++)
        requireClose((long) row * width + j, result[row * width + j], totals[j], 1e-5 * totals[j]);
    }
  }
}
