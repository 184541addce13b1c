package dev.weft.tensor.internal.kernels.products;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I64Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.LaneSquare;
import dev.weft.tensor.internal.kernels.RegisterTile;
import dev.weft.tensor.internal.kernels.products.Packer.Range;
import dev.weft.tensor.internal.layout.Strided;

/**
 * Products at the speed of a CPU's arithmetic. A block is one vector, and computes a band of rows
 * in a panel of columns. For each step along the depth it copies the right factor's panel to where
 * the first cache holds it, and then passes strips of the left factor over that.
 */
@Unchecked
final class PackedProduct {
  private static final int STEP = 128;
  private static final int MAX_BAND = 384;

  private final Packer left;
  private final Packer right;
  private final RegisterTile tile;
  private final Shares shares;
  private final Runs places;
  private final long pitch;
  private final int rows;
  private final int columns;
  private final int depth;
  private final int panels;
  private final int band;
  private final int bands;

  private PackedProduct(Factor left, Factor right, Output output) {
    this.left = new Packer(left);
    this.right = new Packer(right);
    rows = left.lines();
    columns = right.lines();
    depth = left.depth();
    Output.Placement placement = output.placement();
    places = Runs.of(placement == null ? Strided.line(columns, 1) : placement.columns());
    pitch = placement == null ? columns : placement.pitch();
    long tasks = (long) left.batch() * Math.ceilDiv(rows, 96) * Math.ceilDiv(columns, 64);
    shares = Shares.of(output, tasks, depth);

    Device device = output.device();
    int lanes = device.capabilities().vectorLanes();
    ElementType sums = Output.sumsOf(output.type());
    int capacity = RegisterTile.capacity(device, sums, lanes);
    int vectors = Math.ceilDiv(columns, lanes);
    // Strips have 6 rows, or 8 if that leaves fewer empty and registers for three vectors.
    boolean taller =
        capacity >= 24 && Math.floorMod(-rows, 8) < Math.floorMod(-rows, 6) && rows < 64;
    panels = Math.ceilDiv(vectors, capacity / (taller ? 8 : 6));
    int width = Math.ceilDiv(vectors, panels);
    tile = new RegisterTile(sums, Math.min(8, capacity / width), width);

    // Each band copies the panel again, so there are only as many as keep the cores even.
    int cores = device.capabilities().multiprocessors();
    long others = (long) left.batch() * shares.count() * panels;
    int count = Math.ceilDiv(rows, MAX_BAND);
    while (others * count < 4L * cores && others * count % cores != 0 && rows / count > 24) count++;
    band = Math.ceilDiv(rows, count * tile.rows()) * tile.rows();
    bands = Math.ceilDiv(rows, band);
  }

  static void compute(Factor left, Factor right, Output output) {
    PackedProduct product = new PackedProduct(left, right, output);
    long blocks = (long) left.batch() * product.shares.count() * product.bands * product.panels;
    Device device = output.device();
    device.launch(Grid.of(blocks, device.capabilities().vectorLanes()), product::multiply);
    product.shares.finish(output);
  }

  private void multiply(KernelThread t) {
    int lane = t.indexInBlock();
    int lanes = t.blockSize();
    int width = tile.columns() * lanes;
    DType<Object> type = tile.type().boxes();
    DeviceArray<Object> panel = t.shared(type, STEP * width);
    DeviceArray<Object> strip = t.shared(type, STEP * lanes);
    I64Array starts = t.sharedI64(STEP);
    DeviceArray<Object> totals = t.shared(type, MAX_BAND * width);

    int column = t.block() % panels * width;
    int top = t.block() / panels % bands * band;
    int share = t.block() / panels / bands % shares.count();
    int matrix = t.block() / panels / bands / shares.count();
    Range across = new Range(column, Math.min(width, columns - column));
    int height = Math.min(band, rows - top);
    int start = share * shares.depth();
    int end = shares.end(share, depth);
    for (int from = start; from < end; from += STEP) {
      Range depths = new Range(from, Math.min(STEP, end - from));
      if (right.runsAlongDepth()) {
        for (int line = 0; line < width; line += lanes) {
          Kernels.unroll(1);
          int first = Math.min(line, across.count() - 1);
          Range some = new Range(column + first, Math.min(lanes, across.count() - first));
          right.copy(t, matrix, some, lanes, depths, strip, STEP, starts);
          for (long k = 0; k < depths.count(); k += lanes)
            LaneSquare.transpose(t, strip, k + lane, STEP, panel, k * width + line + lane, width);
        }
      } else right.copy(t, matrix, across, width, depths, panel, width, starts);

      for (int row = 0; row < height; row += tile.rows()) {
        Range down = new Range(top + row, Math.min(tile.rows(), height - row));
        boolean byRows = left.runsAlongDepth();
        left.copy(t, matrix, down, tile.rows(), depths, strip, byRows ? STEP : lanes, starts);
        DeviceArray<Object> sums = tile.zeros();
        tile.add(
            sums,
            0,
            depths.count(),
            1,
            (r, k) -> strip.load(byRows ? k + (long) r * STEP : k * lanes + r),
            (c, k) -> panel.load(k * width + lane + (long) c * lanes));
        // Sums that wait for no further step all pass through the same few lines of the cache.
        long kept = end - start > STEP ? (long) row * width : 0;
        keep(sums, from > start, totals, kept + lane, lanes);
        if (end - from <= STEP) write(t, totals, kept, share, matrix, down, across);
      }
    }
  }

  private static void keep(
      DeviceArray<Object> sums, boolean adds, DeviceArray<Object> totals, long at, int lanes) {
    if (adds) {
      for (int i = 0; i < sums.length(); i++) {
        Kernels.unroll();
        sums.store(i, sums.type().add(sums.load(i), totals.load(at + (long) i * lanes)));
      }
    }
    for (int i = 0; i < sums.length(); i++) {
      Kernels.unroll();
      totals.store(at + (long) i * lanes, sums.load(i));
    }
  }

  private void write(
      KernelThread t,
      DeviceArray<Object> totals,
      long at,
      int share,
      int matrix,
      Range down,
      Range across) {
    int lane = t.indexInBlock();
    long first = ((long) matrix * rows + down.first()) * pitch;
    t.barrier();
    places.forEachVector(
        across.first(),
        across.count(),
        t.blockSize(),
        (done, count, position) -> {
          if (lane >= count) return;
          for (long row = 0; row < down.count(); row++)
            shares.store(
                share,
                first + position + row * pitch + places.distance(lane),
                totals.load(at + done + row * tile.columns() * t.blockSize() + lane));
        });
  }
}
