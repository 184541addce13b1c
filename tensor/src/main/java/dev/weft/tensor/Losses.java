package dev.weft.tensor;

import dev.weft.tensor.internal.nn.LossOps;

/** Loss functions for training. */
public final class Losses {
  private Losses() {}

  /**
   * The mean over the rows of {@code -logSoftmax(logits)[label]}, which is NaN for no rows.
   *
   * @param logits floats, with the classes along the last axis
   * @param labels integers in the shape of the other axes. One that is no class gives {@link
   *     IndexOutOfBoundsException} at the first wait after it is used
   * @return a tensor without axes, in the type of the logits
   */
  public static Tensor crossEntropy(Tensor logits, Tensor labels) {
    return new Tensor(LossOps.crossEntropy(logits.value, labels.value, null));
  }

  /**
   * Like {@link #crossEntropy(Tensor, Tensor)}, over the rows whose label is not {@code ignored},
   * such as -100 for padding. The others get a gradient of zero, whatever their logits. If all rows
   * are ignored, the loss is NaN.
   */
  public static Tensor crossEntropy(Tensor logits, Tensor labels, long ignored) {
    return new Tensor(LossOps.crossEntropy(logits.value, labels.value, ignored));
  }
}
