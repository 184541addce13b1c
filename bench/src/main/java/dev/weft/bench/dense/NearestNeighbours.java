package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.image.Distance;
import dev.weft.image.Neighbours;
import dev.weft.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;

/** The exact nearest points of each query. */
public final class NearestNeighbours implements Workload {
  private static final int LENGTH = 128;
  private static final int K = 10;
  private static final int SAMPLES = 20;
  private static final double RELATIVE_TOLERANCE = 1e-5;

  @Override
  public String name() {
    return "nearest";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.4);
  }

  @Override
  public Trial prepare(Device device) {
    int rows = Workload.isGpu(device) ? 8192 : 64;
    int count = 8 * rows + 16;
    Tensor queries = TensorTrials.matrix(device, Inputs.fresh(), rows, LENGTH);
    Tensor points = TensorTrials.matrix(device, Inputs.fresh(), count, LENGTH);
    return TensorTrials.of(
        K + " of " + count + " for " + rows + " x " + LENGTH + " f32",
        3,
        () -> Neighbours.of(queries, points, K, Distance.SQUARED_EUCLIDEAN).distances(),
        result -> check(result, queries.toFloatArray(), points.toFloatArray()));
  }

  private static void check(float[] result, float[] queries, float[] points) {
    for (int row : new Random().ints(SAMPLES, 0, result.length / K).toArray()) {
      double[] all = new double[points.length / LENGTH];
      for (int i = 0; i < points.length; i++)
        all[i / LENGTH] += Math.pow((double) queries[row * LENGTH + i % LENGTH] - points[i], 2);
      Arrays.sort(all);
      for (int i = 0; i < K; i++)
        requireClose(row * K + i, result[row * K + i], all[i], RELATIVE_TOLERANCE * all[i]);
    }
  }
}
