package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.KernelMath;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.Random;

/** A dense layer in bf16 with a bias and GELU, written with matmul and element-wise functions. */
public final class LinearGelu implements Workload {
  private static final int SAMPLES = 2000;

  @Override
  public String name() {
    return "linear-gelu";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.7);
  }

  @Override
  public Trial prepare(Device device) {
    int rows = Workload.isGpu(device) ? 16384 : 256;
    int depth = rows / 16;
    int columns = rows / 4;
    Tensor x = TensorTrials.centred(device, ScalarType.BF16, rows, depth);
    Tensor w = TensorTrials.centred(device, ScalarType.BF16, depth, columns);
    Tensor bias = TensorTrials.centred(device, ScalarType.BF16, columns);
    return TensorTrials.of(
        rows + " x " + depth + " x " + columns + " bf16",
        10,
        () -> gelu(x.matmul(w).add(bias)),
        result -> check(result, x.toFloatArray(), w.toFloatArray(), bias.toFloatArray()));
  }

  private static Tensor gelu(Tensor h) {
    return h.multiply(0.5).multiply(Elementwise.erf(h.multiply(Math.sqrt(0.5))).add(1));
  }

  private static void check(float[] result, float[] x, float[] w, float[] bias) {
    int columns = bias.length;
    int depth = w.length / columns;
    for (int i : new Random().ints(SAMPLES, 0, result.length).toArray()) {
      double h = bias[i % columns];
      for (int k = 0; k < depth; k++)
        h += (double) x[i / columns * depth + k] * w[k * columns + i % columns];
      double exact = h / 2 * (1 + KernelMath.erf(h * Math.sqrt(0.5)));
      // Each of the steps is rounded to bf16.
      requireClose(i, result[i], exact, 0x1p-6 * (Math.abs(h) + 0.5));
    }
  }
}
