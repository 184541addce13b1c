package dev.weft.tensor.internal.kernels.products;

import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;

/** Products of little depth, such as a batch of tiny ones. Each thread sums a patch by itself. */
@Unchecked
final class DirectProduct {
  /** Larger patches would leave most multiprocessors idle. */
  private static final int FEW_RESULTS = 1 << 16;

  private DirectProduct() {}

  static void compute(Factor left, Factor right, Output output) {
    int rows = left.lines();
    int columns = right.lines();
    int depth = left.depth();
    Writer writer = new Writer(output, columns, right.chunk());
    Patches patches =
        new Patches(
            left,
            right,
            Integer.lowestOneBit(rows | (depth < 8 || output.length() < FEW_RESULTS ? 1 : 4)),
            writer.run(),
            Integer.lowestOneBit(depth | Math.min(4, left.chunk())));
    long down = rows / patches.rows();
    long across = columns / patches.columns();
    output
        .device()
        .forEachLong(
            left.batch() * down * across,
            i -> {
              long band = Long.divideUnsigned(i, across);
              long batch = Long.divideUnsigned(band, down);
              int row = (int) (band - batch * down) * patches.rows();
              int column = (int) (i - band * across) * patches.columns();
              DeviceArray<Object> sums =
                  patches.sum((int) batch, row, column, 0, depth, patches.depth());
              for (int r = 0; r < patches.rows(); r++) {
                Kernels.unroll();
                Object[] run = new Object[patches.columns()];
                for (int c = 0; c < run.length; c++) {
                  Kernels.unroll();
                  run[c] = writer.rounded(sums.load(r * run.length + c));
                }
                writer.store(band * patches.rows() + r, column, run);
              }
            });
  }
}
