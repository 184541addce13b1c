package dev.weft.tensor;

import dev.weft.tensor.internal.signal.PoolingOps;
import java.util.stream.LongStream;

/**
 * The greatest or the mean of each window over the last one to three axes, with PyTorch's meanings.
 * The other axes stay, and each of these gets as many elements as {@link Patches#places} says.
 *
 * {@snippet :
 * Tensor halved = Pooling.max(images, 2, 2);
 * }
 *
 * <p>Without options, the windows lie side by side. With them, the stride is theirs. All throw
 * {@link IllegalArgumentException} unless {@code x} is of real floats, a window fits, and the
 * padding is at most half the window.
 */
public final class Pooling {
  private Pooling() {}

  /** Like the next, for windows that lie side by side. */
  public static Tensor max(Tensor x, long... window) {
    return max(x, window, sideBySide(window));
  }

  /**
   * The greatest element of each window, or NaN if it has one. Padding counts as minus infinity. Of
   * equal elements, the first gets the gradient.
   */
  public static Tensor max(Tensor x, long[] window, PatchOptions options) {
    return new Tensor(PoolingOps.pool(x.value, window, options.spacing, true));
  }

  /** Like the next, for windows that lie side by side. */
  public static Tensor average(Tensor x, long... window) {
    return average(x, window, sideBySide(window));
  }

  /**
   * The mean of each window, in which padding counts as zeros. Floats of 16 bits are summed in f32.
   *
   * @throws IllegalArgumentException for a dilation
   */
  public static Tensor average(Tensor x, long[] window, PatchOptions options) {
    return new Tensor(PoolingOps.pool(x.value, window, options.spacing, false));
  }

  private static PatchOptions sideBySide(long[] window) {
    return PatchOptions.defaults()
        .withStride(
            LongStream.of(window).mapToInt(w -> Math.clamp(w, 1, Integer.MAX_VALUE)).toArray());
  }
}
