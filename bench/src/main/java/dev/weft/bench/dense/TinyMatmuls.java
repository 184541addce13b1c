package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;

/** A large batch of products of 4 x 4 matrices in f32. */
public final class TinyMatmuls implements Workload {
  private static final int SIDE = 4;

  @Override
  public String name() {
    return "matmul-tiny-batch";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.05);
  }

  @Override
  public Trial prepare(Device device) {
    int batch = Workload.isGpu(device) ? 1 << 20 : 1 << 12;
    Tensor a = TensorTrials.centred(device, ScalarType.F32, batch, SIDE, SIDE);
    Tensor b = TensorTrials.centred(device, ScalarType.F32, batch, SIDE, SIDE);
    return TensorTrials.of(
        batch + " of 4 x 4",
        10,
        () -> a.matmul(b),
        result -> check(result, a.toFloatArray(), b.toFloatArray()));
  }

  private static void check(float[] result, float[] a, float[] b) {
    for (int i = 0; i < result.length; i++) {
      int column = i - i % (SIDE * SIDE) + i % SIDE;
      double exact = 0;
      for (int k = 0; k < SIDE; k++) exact += (double) a[i - i % SIDE + k] * b[column + k * SIDE];
      requireClose(i, result[i], exact, 1e-6);
    }
  }
}
