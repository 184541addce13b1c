package dev.weft.tensor;

import dev.weft.tensor.internal.signal.PoolingOps;

/**
 * The greatest or the mean of each window over the last one to three axes, with PyTorch's meanings.
 * The other axes stay, and each of these gets as many elements as {@link Patches#places} says.
 *
 * {@snippet :
 * Tensor halved = Pooling.max(images, new long[] {2, 2}, PatchOptions.defaults().withStride(2));
 * }
 *
 * <p>The stride is 1 unless the options set it, where PyTorch's is the window. Both throw {@link
 * IllegalArgumentException} unless {@code x} is of real floats, a window fits, and the padding is
 * at most half the window.
 */
public final class Pooling {
  private Pooling() {}

  /**
   * The greatest element of each window, or NaN if it has one. Padding counts as minus infinity. Of
   * equal elements, the first gets the gradient.
   */
  public static Tensor max(Tensor x, long[] window, PatchOptions options) {
    return new Tensor(PoolingOps.pool(x.value, window, options.spacing, true));
  }

  /**
   * The mean of each window, in which padding counts as zeros. Floats of 16 bits are summed in f32.
   *
   * @throws IllegalArgumentException for a dilation
   */
  public static Tensor average(Tensor x, long[] window, PatchOptions options) {
    return new Tensor(PoolingOps.pool(x.value, window, options.spacing, false));
  }
}
