package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Convolutions;
import dev.weft.tensor.PatchOptions;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.Random;

/** A 3 x 3 convolutional layer in f16, with the channels first and a padding of one. */
public final class ConvLayer implements Workload {
  private static final int SAMPLES = 2000;
  private static final int CHANNELS = 128;
  private static final int SIDE = 56;

  @Override
  public String name() {
    return "conv-layer";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.8);
  }

  @Override
  public Trial prepare(Device device) {
    int images = Workload.isGpu(device) ? 64 : 1;
    Tensor x = TensorTrials.centred(device, ScalarType.F16, images, CHANNELS, SIDE, SIDE);
    Tensor w = TensorTrials.centred(device, ScalarType.F16, CHANNELS, CHANNELS, 3, 3);
    PatchOptions options = PatchOptions.defaults().withPadding(1);
    return TensorTrials.of(
        images + " x 128 x 56^2 f16",
        10,
        () -> Convolutions.layer(x, w, options),
        result -> check(result, x.toFloatArray(), w.toFloatArray()));
  }

  private static void check(float[] result, float[] x, float[] w) {
    for (int i : new Random().ints(SAMPLES, 0, result.length).toArray()) {
      int plane = i / (SIDE * SIDE);
      double exact = 0;
      for (int k = 0; k < CHANNELS * 9; k++) {
        int row = i / SIDE % SIDE + k / 3 % 3 - 1;
        int column = i % SIDE + k % 3 - 1;
        if (Math.min(row, column) < 0 || Math.max(row, column) >= SIDE) continue;
        int source = plane - plane % CHANNELS + k / 9;
        exact +=
            (double) w[plane % CHANNELS * CHANNELS * 9 + k]
                * x[(source * SIDE + row) * SIDE + column];
      }
      requireClose(i, result[i], exact, 0x1p-10 * (Math.abs(exact) + 1));
    }
  }
}
