package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;

/** Products of small square matrices in f32: a large batch of them, or one that times the host. */
public record SmallMatmuls(String name, Target target, int gpuBatch, int side, int calls)
    implements Workload {
  public static final SmallMatmuls BATCH =
      new SmallMatmuls("matmul-tiny-batch", new Target.Ratio(0.05), 1 << 20, 4, 10);
  public static final SmallMatmuls ONE =
      new SmallMatmuls("small-matmul", new Target.Ratio(0.4), 1, 64, 1000);

  @Override
  public Trial prepare(Device device) {
    int batch = Workload.isGpu(device) ? gpuBatch : Math.ceilDiv(gpuBatch, 256);
    long[] shape = batch == 1 ? new long[] {side, side} : new long[] {batch, side, side};
    Tensor a = TensorTrials.centred(device, ScalarType.F32, shape);
    Tensor b = TensorTrials.centred(device, ScalarType.F32, shape);
    return TensorTrials.of(
        batch + " of " + side + " x " + side,
        calls,
        () -> a.matmul(b),
        result -> check(result, a.toFloatArray(), b.toFloatArray()));
  }

  private void check(float[] result, float[] a, float[] b) {
    for (int i = 0; i < result.length; i++) {
      int column = i - i % (side * side) + i % side;
      double exact = 0;
      for (int k = 0; k < side; k++) exact += (double) a[i - i % side + k] * b[column + k * side];
      requireClose(i, result[i], exact, 2.5e-7 * side);
    }
  }
}
