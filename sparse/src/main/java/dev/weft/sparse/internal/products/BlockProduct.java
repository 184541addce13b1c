package dev.weft.sparse.internal.products;

import dev.weft.Capabilities;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.storage.MatrixRows;
import java.io.Serializable;

/** A block CSR matrix times a vector. The pattern may change, so nothing is planned for it. */
@Unchecked
public final class BlockProduct {
  private static final int BLOCK_SIZE = Tuning.BLOCK_SPMV.blockSize();

  /** A row gets lanes until each has about this many entries. More would not stay in the cache. */
  private static final int TERMS_PER_LANE = 5;

  /** Takes a row's product. */
  public interface Sink<V> extends Serializable {
    void accept(int row, V product);
  }

  private BlockProduct() {}

  public static <V> void multiply(BlockArrays<?> matrix, DeviceArray<V> x, Sink<V> sink) {
    Device device = x.device();
    int rows = matrix.rows();
    Capabilities can = device.capabilities();
    if (!Tuning.BLOCK_SPMV.cooperates(device)) {
      byRows(matrix, rows, x, sink);
      return;
    }
    long threads =
        Math.min(
            (long) rows * MatrixRows.MAX_LANES,
            4L * can.multiprocessors() * can.threadsPerMultiprocessor());
    device.launch(
        Grid.covering(threads, BLOCK_SIZE),
        t -> {
          // Only the device knows how many blocks there are.
          int mean = matrix.pattern().count() * matrix.width() / matrix.pattern().rows();
          int laneBits = 0;
          while (1 << laneBits < MatrixRows.MAX_LANES && mean > TERMS_PER_LANE << laneBits)
            laneBits++;
          int width = 1 << laneBits;
          int perBlock = BLOCK_SIZE >> laneBits;
          for (int first = t.block() * perBlock; first < rows; first += t.blockCount() * perBlock) {
            int row = first + (t.indexInBlock() >> laneBits);
            V product = matrix.times(t, width, matrix.span(row, rows), x);
            if (row < rows && (t.indexInBlock() & (width - 1)) == 0) sink.accept(row, product);
          }
          if (t.index() == 0) matrix.check();
        });
  }

  /** Runs a fast product of any stored matrix, whose derivative is that of {@link #byRows}. */
  public static <V> void differentiable(
      MatrixRows<?> matrix, int rows, DeviceArray<V> x, Sink<V> sink, Runnable fast) {
    Device device = x.device();
    Tape tape = Tape.current(device).orElse(null);
    if (tape != null) {
      tape.ignoring(fast);
      tape.addEquivalent(() -> byRows(matrix, rows, x, sink));
    } else if (Tangents.current(device).isPresent()) {
      byRows(matrix, rows, x, sink);
    } else {
      fast.run();
    }
  }

  /** With one thread for each row. */
  private static <V> void byRows(MatrixRows<?> matrix, int rows, DeviceArray<V> x, Sink<V> sink) {
    x.device()
        .forEach(
            rows,
            row -> {
              sink.accept(row, matrix.times(row, x));
              if (row == 0) matrix.check();
            });
  }
}
