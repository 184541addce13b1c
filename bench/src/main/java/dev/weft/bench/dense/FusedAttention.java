package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Attention;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.Random;

/** Attention in bf16, in which every query sees every key. */
public final class FusedAttention implements Workload {
  private static final int SIZE = 128;
  private static final int SAMPLES = 50;

  /** Weights and results are rounded to bf16. This is a share of the mean of the terms' sizes. */
  private static final double TOLERANCE = 0x1p-8;

  @Override
  public String name() {
    return "attention";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.95);
  }

  @Override
  public Trial prepare(Device device) {
    int heads = Workload.isGpu(device) ? 16 : 1;
    int length = Workload.isGpu(device) ? 4096 : 256;
    Tensor q = operand(device, heads, length);
    Tensor k = operand(device, heads, length);
    Tensor v = operand(device, heads, length);
    return TensorTrials.of(
        "4 x " + heads + " x " + length + " x " + SIZE + " bf16",
        10,
        () -> Attention.of(q, k, v),
        result -> check(result, q.toFloatArray(), k.toFloatArray(), v.toFloatArray(), length));
  }

  private static Tensor operand(Device device, int heads, int length) {
    Tensor x = TensorTrials.matrix(device, Inputs.fresh(), 4 * heads * length, SIZE);
    return x.multiply(4).subtract(2).cast(ScalarType.BF16).reshape(4, heads, length, SIZE).eval();
  }

  private static void check(float[] result, float[] q, float[] k, float[] v, int length) {
    for (int at : new Random().ints(SAMPLES, 0, result.length).toArray()) {
      int first = at / (length * SIZE) * length;
      double total = 0;
      double sum = 0;
      double magnitude = 0;
      for (int key = first; key < first + length; key++) {
        double score = 0;
        for (int c = 0; c < SIZE; c++) score += (double) q[at - at % SIZE + c] * k[key * SIZE + c];
        double weight = Math.exp(score / Math.sqrt(SIZE));
        total += weight;
        sum += weight * v[key * SIZE + at % SIZE];
        magnitude += weight * Math.abs(v[key * SIZE + at % SIZE]);
      }
      requireClose(at, result[at], sum / total, TOLERANCE * magnitude / total);
    }
  }
}
