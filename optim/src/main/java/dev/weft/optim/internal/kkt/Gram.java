package dev.weft.optim.internal.kkt;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.optim.internal.model.Vectors;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;

/** The inner products of a few long vectors. */
@Unchecked
final class Gram {
  /** The fewest terms of a product that one thread sums. */
  private static final int PART = 16;

  private Gram() {}

  /** Sets a vector to each row of a times each row of b. */
  static void of(F64Array a, F64Array b, F64Array sums) {
    of(a, b, _ -> true, sums);
  }

  /** Likewise, but the rows of b that are not in use count as zeros. */
  static void of(F64Array a, F64Array b, IndexFn<Boolean> inUse, F64Array sums) {
    Device device = a.device();
    long width = b.extent(0);
    long size = a.extent(1);
    int run = Vectors.run(device);
    int terms = Math.max(PART, run);
    long parts = Math.ceilDiv(size, terms);
    long stride = run == 1 ? parts : 1;
    try (F64Array partial = F64Array.uninitialized(device, sums.length() * parts)) {
      device.forEach(
          a.extent(0),
          width,
          parts,
          (row, column, part) -> {
            double sum = 0;
            long first = (long) part * run;
            long end = inUse.apply(column) ? Math.min(size, first + terms * stride) : 0;
            for (long i = first; i < end; i += stride) sum += a.get(row, i) * b.get(column, i);
            partial.set((row * width + column) * parts + part, sum);
          });
      Input<Long> offsets = Input.of(DType.I64, sums.length() + 1, k -> k * parts);
      Reduce.segmented(Input.of(partial), offsets, Monoid.sum(DType.F64), sums);
    }
  }
}
