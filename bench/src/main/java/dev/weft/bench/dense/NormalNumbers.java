package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;
import static dev.weft.tensor.ScalarType.F32;

import dev.weft.Device;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.RandomTensors;
import java.util.concurrent.ThreadLocalRandom;

/** Normal random numbers in f32. Each call draws new ones. */
public final class NormalNumbers implements Workload {
  /** The first four moments of the distribution, and the variances of their estimates. */
  private static final double[] MOMENTS = {0, 1, 0, 3};

  private static final double[] VARIANCES = {1, 2, 15, 96};

  @Override
  public String name() {
    return "normal";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.9);
  }

  @Override
  public Trial prepare(Device device) {
    int power = Workload.isGpu(device) ? 26 : 18;
    RandomTensors random = RandomTensors.of(device, ThreadLocalRandom.current().nextLong());
    return TensorTrials.of(
        "2^" + power + " f32", 10, () -> random.normal(F32, 1L << power), NormalNumbers::check);
  }

  private static void check(float[] result) {
    double[] sums = new double[MOMENTS.length];
    for (float value : result) {
      double power = value;
      for (int k = 0; k < sums.length; k++, power *= value) sums[k] += power;
    }
    for (int k = 0; k < sums.length; k++)
      requireClose(
          k, sums[k] / result.length, MOMENTS[k], 6 * Math.sqrt(VARIANCES[k] / result.length));
  }
}
