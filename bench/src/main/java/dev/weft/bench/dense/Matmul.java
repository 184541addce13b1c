package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.Random;
import java.util.function.IntToDoubleFunction;

/** The square of a bf16 matrix, which shows what Weft adds to the vendor's BLAS. */
public final class Matmul implements Workload {
  private static final int SAMPLES = 2000;

  /** Half an ulp of bf16 at most, and a little for the sum in f32. */
  static final double RELATIVE_TOLERANCE = 0x1.1p-8;

  @Override
  public String name() {
    return "matmul";
  }

  @Override
  public Target target() {
    return new Target.Ratio(1.02);
  }

  @Override
  public Trial prepare(Device device) {
    int side = Workload.isGpu(device) ? 8192 : 1024;
    Tensor x = TensorTrials.matrix(device, Inputs.fresh(), side, side).cast(ScalarType.BF16).eval();
    return TensorTrials.of(
        side + "^3 bf16", 3, () -> x.matmul(x), result -> check(result, x.toFloatArray(), side));
  }

  private static void check(float[] result, float[] x, int side) {
    check(i -> result[i], i -> x[i], side, RELATIVE_TOLERANCE);
  }

  /** Compares some elements of a square with their definition. */
  static void check(IntToDoubleFunction result, IntToDoubleFunction x, int side, double tolerance) {
    for (int i : new Random().ints(SAMPLES, 0, side * side).toArray()) {
      double exact = 0;
      for (int k = 0; k < side; k++)
        exact += x.applyAsDouble(i - i % side + k) * x.applyAsDouble(k * side + i % side);
      requireClose(i, result.applyAsDouble(i), exact, tolerance * exact);
    }
  }
}
