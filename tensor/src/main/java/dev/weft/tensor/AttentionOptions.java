package dev.weft.tensor;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The options of {@link Attention}. */
public final class AttentionOptions {
  final boolean causal;
  final @Nullable Tensor mask;

  /** NaN stands for the usual one. */
  final double scale;

  private AttentionOptions(boolean causal, @Nullable Tensor mask, double scale) {
    this.causal = causal;
    this.mask = mask;
    this.scale = scale;
  }

  /** Each query sees every key, and the scale is {@code 1 / sqrt(size)}. */
  public static AttentionOptions defaults() {
    return new AttentionOptions(false, null, Double.NaN);
  }

  /**
   * Whether later keys are hidden. The last query lines up with the last key, as new tokens do with
   * a cache: query {@code i} sees the keys up to {@code i + keys - queries}.
   */
  public AttentionOptions withCausal(boolean causal) {
    return new AttentionOptions(causal, mask, scale);
  }

  /**
   * With a mask that broadcasts to {@code [batch..., heads, queries, keys]}. Booleans are true
   * where a query sees a key. Floats are added to the scaled scores, where negative infinity hides
   * a key, and can have a gradient. The caller keeps the mask open while it uses these options.
   */
  public AttentionOptions withMask(Tensor mask) {
    return new AttentionOptions(causal, Objects.requireNonNull(mask, "mask"), scale);
  }

  /**
   * With this factor for the inner products of queries and keys.
   *
   * @throws IllegalArgumentException unless it is finite
   */
  public AttentionOptions withScale(double scale) {
    if (!Double.isFinite(scale))
      throw new IllegalArgumentException("The scale must be finite, not " + scale);
    return new AttentionOptions(causal, mask, scale);
  }
}
