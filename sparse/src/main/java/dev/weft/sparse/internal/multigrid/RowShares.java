package dev.weft.sparse.internal.multigrid;

import dev.weft.Device;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.internal.storage.MatrixRows;
import java.io.Serializable;

/** Work on every entry of a matrix. On a GPU threads share a row, so that their loads coalesce. */
@Unchecked
final class RowShares {
  private static final int ENTRIES_PER_THREAD = 2;

  /** The work on every {@code step}-th entry of a row, from the one at an offset. */
  interface Work extends Serializable {
    void run(int row, int offset, int step);
  }

  private RowShares() {}

  static void forEach(Device device, int rows, long entries, Work work) {
    int wanted =
        Math.clamp(entries / ENTRIES_PER_THREAD / Math.max(rows, 1), 1, MatrixRows.MAX_LANES);
    int step = Tuning.SPMV.cooperates(device) ? Integer.highestOneBit(wanted) : 1;
    int bits = Integer.numberOfTrailingZeros(step);
    device.forEach((long) rows * step, i -> work.run(i >> bits, i & (step - 1), step));
  }
}
