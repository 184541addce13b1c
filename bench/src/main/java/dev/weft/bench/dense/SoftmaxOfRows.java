package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Reductions;
import dev.weft.tensor.Tensor;
import java.util.stream.IntStream;

/** The softmax of each row of a matrix, which is bound by memory. */
public record SoftmaxOfRows(String name, Target target, int gpuRows, int columns)
    implements Workload {
  public static final SoftmaxOfRows SHORT =
      new SoftmaxOfRows("softmax", new Target.Ratio(0.87), 16_384, 4096);
  public static final SoftmaxOfRows VOCABULARY =
      new SoftmaxOfRows("softmax-vocabulary", new Target.Ratio(0.6), 512, 128_256);

  private static final double RELATIVE_TOLERANCE = 2e-6;

  @Override
  public Trial prepare(Device device) {
    int rows = Workload.isGpu(device) ? gpuRows : gpuRows / 64;
    CounterRandom random = Inputs.fresh();
    Tensor x = TensorTrials.matrix(device, random, rows, columns);
    return TensorTrials.of(
        rows + " x " + columns + " f32",
        10,
        () -> Reductions.softmax(x, 1),
        result ->
            IntStream.range(0, rows)
                .parallel()
                .forEach(row -> check(result, random, row * columns)));
  }

  private void check(float[] result, CounterRandom random, int start) {
    double[] powers = new double[columns];
    double total = 0;
    for (int k = 0; k < columns; k++) {
      powers[k] = Math.exp(random.floatAt(start + k));
      total += powers[k];
    }
    for (int k = 0; k < columns; k++)
      requireClose(
          start + k, result[start + k], powers[k] / total, RELATIVE_TOLERANCE * powers[k] / total);
  }
}
