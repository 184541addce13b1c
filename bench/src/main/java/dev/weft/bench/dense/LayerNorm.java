package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;
import static dev.weft.tensor.ScalarType.F32;

import dev.weft.Device;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Tensor;

/** A layer norm with a gain and a bias, written with means and element-wise functions. */
public final class LayerNorm implements Workload {
  private static final int COLUMNS = 1024;
  private static final double EPSILON = 1e-5;

  @Override
  public String name() {
    return "layer-norm";
  }

  @Override
  public Target target() {
    return new Target.Ratio(1.02);
  }

  @Override
  public Trial prepare(Device device) {
    int rows = Workload.isGpu(device) ? 32_768 : 512;
    Tensor x = TensorTrials.centred(device, F32, rows, COLUMNS);
    Tensor gain = TensorTrials.centred(device, F32, COLUMNS);
    Tensor bias = TensorTrials.centred(device, F32, COLUMNS);
    return TensorTrials.of(
        rows + " x " + COLUMNS + " f32",
        20,
        () -> normalize(x).multiply(gain).add(bias),
        result -> check(result, x.toFloatArray(), gain.toFloatArray(), bias.toFloatArray()));
  }

  private static Tensor normalize(Tensor x) {
    Tensor centred = x.subtract(x.mean(1).expandDims(1));
    Tensor variance = centred.multiply(centred).mean(1).expandDims(1);
    return centred.multiply(Elementwise.rsqrt(variance.add(EPSILON)));
  }

  private static void check(float[] result, float[] x, float[] gain, float[] bias) {
    for (int start = 0; start < x.length; start += COLUMNS) {
      double mean = 0;
      double variance = 0;
      for (int k = 0; k < COLUMNS; k++) mean += (double) x[start + k] / COLUMNS;
      for (int k = 0; k < COLUMNS; k++) variance += Math.pow(x[start + k] - mean, 2) / COLUMNS;
      for (int k = 0; k < COLUMNS; k++) {
        double exact = (x[start + k] - mean) / Math.sqrt(variance + EPSILON) * gain[k] + bias[k];
        requireClose(start + k, result[start + k], exact, 1e-5);
      }
    }
  }
}
