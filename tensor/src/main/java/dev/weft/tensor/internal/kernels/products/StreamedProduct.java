package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.RegisterTile;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;

/**
 * Products on a CPU that use each element too seldom to pay for a copy: those with a few rows or
 * columns, and tiny ones. A block is one vector, whose lanes lie along the wide factor's memory.
 */
@Unchecked
final class StreamedProduct {
  /** A block takes so many tiles, one after another, which saves it most of its divisions. */
  private static final int TILES = 8;

  /** Reads a factor with neighbouring lanes along its depth, or else along its lines. */
  private static final class Reader {
    final int count;
    private final ElementType type;
    private final IndexMap matrices;
    private final Runs lines;
    private final Runs depths;
    private final Runs neighbours;

    /** Whether the lanes stay in one row of each view that a prologue reads. */
    private final Const<Boolean> inRows;

    private final Program elements;

    Reader(Factor factor, boolean alongDepth) {
      Factor.Axes axes = factor.axes();
      count = factor.lines();
      type = factor.type();
      matrices = new IndexMap(axes.matrices());
      lines = Runs.of(axes.lines());
      depths = Runs.of(axes.depths());
      neighbours = alongDepth ? depths : lines;
      long run = alongDepth ? factor.depth() : count;
      long apart = (alongDepth ? lines : depths).step();
      Program plain = factor.elements();
      inRows =
          Const.of(
              plain.memory() == null
                  && neighbours.step() == 1
                  && apart % run == 0
                  && axes.matrices().offset() % run == 0
                  && matrices.lastStride() % run == 0
                  && plain.rowLength(run) == run);
      elements = inRows.get() ? plain.inRows() : plain;
    }

    /** Lines past the end repeat the last one. */
    Object at(int matrix, int line, long k, int lane) {
      long first =
          matrices.position(matrix)
              + lines.distance(Math.min(line, count - 1))
              + depths.distance(k);
      Object value =
          inRows.get()
              ? elements.inRow(first, lane)[0]
              : elements.at(first + neighbours.distance(lane));
      return type.widened().convert(type, value);
    }
  }

  private final Reader narrow;
  private final Reader wide;
  private final Const<Boolean> alongDepth;
  private final RegisterTile tile;
  private final Shares shares;
  private final int depth;
  private final int lanes;

  /** The distances between the results of neighbouring lines. */
  private final long narrowStep;

  private final Runs places;
  private final int bands;
  private final int panels;
  private final long tiles;
  private final int tilesInBlock;

  private StreamedProduct(Factor narrow, Factor wide, boolean transposed, Output output) {
    alongDepth = Const.of(sumsInLanes(wide));
    this.narrow = new Reader(narrow, alongDepth.get());
    this.wide = new Reader(wide, alongDepth.get());
    depth = wide.depth();
    narrowStep = transposed ? 1 : wide.lines();
    places = Runs.of(Strided.line(wide.lines(), transposed ? narrow.lines() : 1));
    Device device = output.device();
    // The number of lanes that share a sum decides its rounding.
    lanes = alongDepth.get() ? Tuning.VECTOR : device.capabilities().vectorLanes();
    ElementType sums = Output.sumsOf(output.type());
    int capacity = RegisterTile.capacity(device, sums, lanes);
    bands = Math.ceilDiv(narrow.lines(), Math.min(capacity, alongDepth.get() ? 4 : 8));
    int rows = Math.ceilDiv(narrow.lines(), bands);
    int each = alongDepth.get() ? 1 : lanes;
    int most = Math.min(rows > 2 ? 4 : 8, capacity / rows);
    tile =
        new RegisterTile(
            sums, rows, Integer.highestOneBit(Math.clamp(wide.lines() / each, 1, most)));
    panels = Math.ceilDiv(wide.lines(), each * tile.columns());
    long tasks = (long) wide.batch() * Math.ceilDiv(wide.lines(), alongDepth.get() ? 4 : 512);
    shares = Shares.of(output, tasks, depth);
    tiles = (long) wide.batch() * shares.count() * panels * bands;
    tilesInBlock = shares.depth() > 256 ? 1 : TILES;
  }

  private static boolean sumsInLanes(Factor wide) {
    return wide.runsAlongDepth() && wide.depth() >= Tuning.VECTOR / 2;
  }

  /** Each part of the factors has one axis. */
  static void compute(Factor left, Factor right, Output output) {
    // Results of the left's lines lie apart, so tiny matrices keep the right's in the lanes.
    boolean leftIsWide =
        left.lines() > right.lines()
            && (right.lines() == 1
                || sumsInLanes(left)
                || (left.lines() > Tuning.VECTOR && !left.runsAlongDepth()));
    StreamedProduct product =
        leftIsWide
            ? new StreamedProduct(right, left, true, output)
            : new StreamedProduct(left, right, false, output);
    long blocks = Math.ceilDiv(product.tiles, product.tilesInBlock);
    output.device().launch(Grid.of(blocks, product.lanes), product::multiply);
    product.shares.finish(output);
  }

  private void multiply(KernelThread t) {
    long first = (long) t.block() * tilesInBlock;
    int band = (int) (first % bands);
    int panel = (int) (first / bands % panels);
    int share = (int) (first / bands / panels % shares.count());
    int matrix = (int) (first / bands / panels / shares.count());
    for (long left = Math.min(tilesInBlock, tiles - first); left > 0; left--) {
      if (alongDepth.get()) along(t, matrix, share, band * tile.rows(), panel * tile.columns());
      else across(t, matrix, share, band * tile.rows(), panel * tile.columns() * t.blockSize());
      if (++band < bands) continue;
      band = 0;
      if (++panel < panels) continue;
      panel = 0;
      if (++share < shares.count()) continue;
      share = 0;
      matrix++;
    }
  }

  /** The lanes share each sum. */
  private void along(KernelThread t, int matrix, int share, int row, int line) {
    int lane = t.indexInBlock();
    int end = shares.end(share, depth);
    int whole = end & -Tuning.VECTOR;
    RegisterTile.Terms left = (r, k) -> narrow.at(matrix, row + r, k, lane);
    RegisterTile.Terms right = (c, k) -> wide.at(matrix, line + c, k, lane);
    DeviceArray<Object> sums = tile.zeros();
    tile.add(sums, (long) share * shares.depth(), whole, Tuning.VECTOR, left, right);
    if (lane < end - whole) tile.add(sums, whole, left, right);
    for (int r = 0; r < tile.rows(); r++) {
      Kernels.unroll();
      Object total = tile.total(t.lanes(Tuning.VECTOR), sums, r);
      if (lane < Math.min(tile.columns(), wide.count - line))
        store(matrix, share, row + r, line, lane, total);
    }
  }

  /** Each lane has sums of its own. The last panel moves back, so that its loads need no masks. */
  private void across(KernelThread t, int matrix, int share, int row, int wanted) {
    int lane = t.indexInBlock();
    int lanes = t.blockSize();
    int line = Math.max(0, Math.min(wanted, wide.count - tile.columns() * lanes));
    if (lane >= wide.count) return;

    DeviceArray<Object> sums = tile.zeros();
    tile.add(
        sums,
        (long) share * shares.depth(),
        shares.end(share, depth),
        1,
        (r, k) -> narrow.at(matrix, row + r, k, 0),
        (c, k) -> wide.at(matrix, line + c * lanes, k, lane));
    for (int i = 0; i < sums.length(); i++) {
      Kernels.unroll();
      int first = line + i % tile.columns() * lanes;
      store(matrix, share, row + i / tile.columns(), first, lane, sums.load(i));
    }
  }

  private void store(int matrix, int share, int row, int line, int lane, Object sum) {
    long first = (long) matrix * narrow.count * wide.count + row * narrowStep;
    if (row < narrow.count)
      shares.store(share, first + places.distance(line) + places.distance(lane), sum);
  }
}
