package dev.weft.tensor;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Where the windows of {@link Patches} and of {@link Convolutions#layer} lie. Each option has a
 * value for each axis of the window, or one for all.
 */
public final class PatchOptions {
  private final int[] strides;
  private final int[] dilations;
  private final int[] paddings;

  private PatchOptions(int[] strides, int[] dilations, int[] paddings) {
    this.strides = strides;
    this.dilations = dilations;
    this.paddings = paddings;
  }

  /** A window at every place where it fits, without gaps or padding. */
  public static PatchOptions defaults() {
    return new PatchOptions(new int[] {1}, new int[] {1}, new int[] {0});
  }

  /** With windows that start this far apart. */
  public PatchOptions withStride(int... strides) {
    return new PatchOptions(checked("stride", 1, strides), dilations, paddings);
  }

  /** With a window's elements this far apart. */
  public PatchOptions withDilation(int... dilations) {
    return new PatchOptions(strides, checked("dilation", 1, dilations), paddings);
  }

  /** With this many zeros at both ends of an axis. */
  public PatchOptions withPadding(int... paddings) {
    return new PatchOptions(strides, dilations, checked("padding", 0, paddings));
  }

  int stride(int axis, int count) {
    return pick("stride", strides, axis, count);
  }

  int dilation(int axis, int count) {
    return pick("dilation", dilations, axis, count);
  }

  int padding(int axis, int count) {
    return pick("padding", paddings, axis, count);
  }

  private static int[] checked(String name, int least, int[] values) {
    if (values.length == 0
        || IntStream.of(values).anyMatch(value -> value < least || value > Stencil.MAX_EXTENT))
      throw new IllegalArgumentException(
          "A %s is from %d to 2^29, not %s".formatted(name, least, Arrays.toString(values)));
    return values.clone();
  }

  private static int pick(String name, int[] values, int axis, int count) {
    if (values.length != 1 && values.length != count)
      throw new IllegalArgumentException(
          "The %s %s does not suit a window of %d axes"
              .formatted(name, Arrays.toString(values), count));
    return values[values.length == 1 ? 0 : axis];
  }
}
