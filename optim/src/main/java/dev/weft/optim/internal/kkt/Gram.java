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
  /** The terms of a product that one thread of a GPU sums. */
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
    // A GPU's threads take turns along a row, and a CPU's each have a run of it.
    boolean inTurns = device.capabilities().hardwareLanes();
    int terms = inTurns ? PART : Vectors.RUN;
    long parts = Math.ceilDiv(size, terms);
    long distance = inTurns ? 1 : terms;
    long stride = inTurns ? parts : 1;
    try (F64Array partial = F64Array.uninitialized(device, sums.length() * parts)) {
      device.forEach(
          a.extent(0),
          width,
          parts,
          (row, column, part) -> {
            double sum = 0;
            long first = part * distance;
            long end = inUse.apply(column) ? Math.min(size, first + terms * stride) : 0;
            for (long i = first; i < end; i += stride) sum += a.get(row, i) * b.get(column, i);
            partial.set((row * width + column) * parts + part, sum);
          });
      Input<Long> offsets = Input.of(DType.I64, sums.length() + 1, k -> k * parts);
      Reduce.segmented(Input.of(partial), offsets, Monoid.sum(DType.F64), sums);
    }
  }
}
