package dev.weft.tensor;

import dev.weft.tensor.internal.nn.NormalizationOps;
import org.jspecify.annotations.Nullable;

/**
 * The norms of a transformer, with PyTorch's meanings. They work along the last axes of {@code x},
 * as many as the weight has. The result has the shape and type of {@code x}. Floats of 16 bits are
 * computed in f32. No square overflows.
 *
 * <p>They throw {@link IllegalArgumentException} unless all operands are real floats on one device,
 * the weight and bias have the shape of those axes, and epsilon is finite and not negative.
 */
public final class Normalization {
  private Normalization() {}

  /**
   * {@code (x - mean) / sqrt(variance + epsilon) * weight + bias}, with the population's variance.
   *
   * @param bias null for none
   */
  public static Tensor layerNorm(Tensor x, Tensor weight, @Nullable Tensor bias, double epsilon) {
    return new Tensor(
        NormalizationOps.normalize(
            x.value, true, weight.value, bias == null ? null : bias.value, epsilon));
  }

  /** {@code x / sqrt(mean(x * x) + epsilon) * weight}. */
  public static Tensor rmsNorm(Tensor x, Tensor weight, double epsilon) {
    return new Tensor(NormalizationOps.normalize(x.value, false, weight.value, null, epsilon));
  }
}
