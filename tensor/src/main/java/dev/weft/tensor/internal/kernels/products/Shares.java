package dev.weft.tensor.internal.kernels.products;

import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import java.util.Objects;

/**
 * Where a CPU's kernels put their sums. A deep product with few results is cut along its depth for
 * the cores to share. Only its shape decides that, so every CPU rounds alike.
 *
 * @param sums the products, or if there are several shares, the sums of one after another
 * @param depth of each share but the last
 */
@Unchecked
record Shares(ElementType type, DeviceArray<Object> sums, int count, int depth, long size) {
  private static final int WANTED_TASKS = 16;
  private static final int LEAST_DEPTH = 512;

  /**
   * @param tasks about how many the results alone make
   */
  static Shares of(Output output, long tasks, int depth) {
    DeviceArray<Object> products = Objects.requireNonNull(output.products());
    long wanted = Math.min(WANTED_TASKS / tasks, depth / LEAST_DEPTH);
    if (wanted < 2 || output.placement() != null)
      return new Shares(output.type(), products, 1, depth, products.length());
    int each =
        Math.ceilDiv(depth, (int) Long.highestOneBit(wanted) * Tuning.VECTOR) * Tuning.VECTOR;
    int count = Math.ceilDiv(depth, each);
    ElementType wide = output.type().widened();
    long size = products.length();
    return new Shares(
        wide,
        DeviceArray.uninitialized(output.device(), wide.boxes(), count * size),
        count,
        each,
        size);
  }

  /** Where a share ends, of a product with this depth. */
  int end(int share, int whole) {
    return share * depth + Math.min(depth, whole - share * depth);
  }

  void store(int share, long position, Object sum) {
    sums.store(share * size + position, type.convert(type.widened(), sum));
  }

  /** Adds the shares up, in their order. */
  void finish(Output output) {
    if (count == 1) return;
    ElementType result = output.type();
    DeviceArray<Object> products = Objects.requireNonNull(output.products());
    output
        .device()
        .forEachLong(
            size,
            i -> {
              Object total = sums.load(i);
              for (int share = 1; share < count; share++)
                total = sums.type().add(total, sums.load(share * size + i));
              products.store(i, result.convert(type, total));
            });
  }
}
