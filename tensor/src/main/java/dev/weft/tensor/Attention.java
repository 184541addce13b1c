package dev.weft.tensor;

import dev.weft.tensor.internal.nn.AttentionOps;

/**
 * Scaled dot-product attention: {@code softmax(scale * q * transpose(k) + mask) * v}. Neither it
 * nor its gradient keeps a table of all scores.
 *
 * {@snippet :
 * Tensor y = Attention.of(q, k, v, AttentionOptions.defaults().withCausal(true));
 * }
 */
public final class Attention {
  private Attention() {}

  /** Each query sees every key, and the scale is {@code 1 / sqrt(size)}. */
  public static Tensor of(Tensor q, Tensor k, Tensor v) {
    return of(q, k, v, AttentionOptions.defaults());
  }

  /**
   * For each query, the mean of the values, weighed by the softmax of its scores. A query that sees
   * no key gets zeros, and passes no gradient on. The work is queued, and the call does not wait.
   *
   * <p>The batches broadcast, and an operand of two axes has one head. If the keys have fewer heads
   * than the queries, each serves a run of neighbouring heads. Scores and sums are at least f32.
   *
   * @param q {@code [batch..., heads, queries, size]}
   * @param k {@code [batch..., keyHeads, keys, size]}, where {@code keyHeads} divides {@code heads}
   * @param v {@code [batch..., keyHeads, keys, valueSize]}
   * @return {@code [batch..., heads, queries, valueSize]} in the operands' common type, which
   *     belongs to the caller's scope
   * @throws IllegalArgumentException if the shapes do not fit, or an operand has no real floats
   */
  public static Tensor of(Tensor q, Tensor k, Tensor v, AttentionOptions options) {
    Tensor mask = options.mask;
    return new Tensor(
        AttentionOps.attention(
            q.value,
            k.value,
            v.value,
            mask == null ? null : mask.value,
            options.causal,
            options.scale));
  }
}
