package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;

/** Finishes a product whose depth was split among blocks. The order of the sum is fixed. */
@Unchecked
final class PartialSums {
  private static final int BLOCK_SIZE = 128;

  private PartialSums() {}

  /** The parts are {@code [split, row of any matrix, column]}, and rows may have padding. */
  static void finish(DeviceArray<Object> parts, long columns, Output output) {
    long size = parts.extent(1) * columns;
    Writer writer = new Writer(output, columns, 1);
    int splits = (int) parts.extent(0);
    Const<Integer> width = Const.of(splits > 32 ? 8 : 1);
    output
        .device()
        .launch(
            Grid.covering(size * width.get(), BLOCK_SIZE),
            t -> {
              DType<Object> type = parts.type();
              Lanes lanes = t.lanes(width.get());
              long own = ((long) t.block() * BLOCK_SIZE + t.indexInBlock()) / width.get();
              long index = Math.min(own, size - 1);
              long row = Long.divideUnsigned(index, columns);
              int column = (int) (index - row * columns);
              Object sum = type.zero();
              for (int split = lanes.rank(); split < splits; split += width.get()) {
                Kernels.unroll(8);
                sum = type.add(sum, parts.load(split, row, column));
              }
              sum = lanes.reduce(type, sum, type::add);
              if (own < size && lanes.rank() == 0) writer.store(row, column, writer.rounded(sum));
            });
  }
}
