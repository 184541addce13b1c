package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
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

  private record Reader(
      ElementType type, Program elements, IndexMap matrices, Runs lines, Runs depths, int count) {
    Reader(Factor factor) {
      this(
          factor.type(),
          factor.elements(),
          new IndexMap(factor.axes().matrices()),
          Runs.of(factor.axes().lines()),
          Runs.of(factor.axes().depths()),
          factor.lines());
    }

    /** Lines past the end repeat the last one. */
    long start(int matrix, int line) {
      return matrices.position(matrix) + lines.distance(Math.min(line, count - 1));
    }

    Object at(boolean present, long start, long k) {
      ElementType wide = type.widened();
      return present
          ? wide.convert(type, elements.at(start + depths.distance(k)))
          : wide.boxes().zero();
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
    this.narrow = new Reader(narrow);
    this.wide = new Reader(wide);
    depth = wide.depth();
    narrowStep = transposed ? 1 : wide.lines();
    places = Runs.of(Strided.line(wide.lines(), transposed ? narrow.lines() : 1));
    alongDepth = Const.of(sumsInLanes(wide));
    Device device = output.device();
    // The number of lanes that share a sum decides its rounding.
    lanes = alongDepth.get() ? Tuning.VECTOR : device.capabilities().vectorLanes();
    ElementType sums = Output.sumsOf(output.type());
    int capacity = RegisterTile.capacity(device, sums, lanes);
    bands = Math.ceilDiv(narrow.lines(), Math.min(capacity, alongDepth.get() ? 4 : 8));
    int rows = Math.ceilDiv(narrow.lines(), bands);
    int vectors = alongDepth.get() ? wide.lines() : Math.ceilDiv(wide.lines(), lanes);
    int most = Math.min(alongDepth.get() || rows > 1 ? 4 : 8, capacity / rows);
    tile = new RegisterTile(sums, rows, Integer.highestOneBit(Math.min(vectors, most)));
    panels = Math.ceilDiv(vectors, tile.columns());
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
                || left.lines() > Tuning.VECTOR && !left.runsAlongDepth());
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
    DeviceArray<Object> sums =
        tile.sum(
            (long) share * shares.depth(),
            end,
            Tuning.VECTOR,
            (r, k) -> narrow.at(lane < (int) (end - k), narrow.start(matrix, row + r), k + lane),
            (c, k) -> wide.at(lane < (int) (end - k), wide.start(matrix, line + c), k + lane));
    DType<Object> type = sums.type();
    Lanes all = t.lanes(Tuning.VECTOR);
    for (int r = 0; r < tile.rows(); r++) {
      Kernels.unroll();
      Object own = type.zero();
      for (int c = 0; c < tile.columns(); c++) {
        Kernels.unroll();
        Object total = all.reduce(type, sums.load(r * tile.columns() + c), type::add);
        own = lane == c ? total : own;
      }
      if (lane < tile.columns()) store(matrix, share, row + r, line, lane, own);
    }
  }

  /** Each lane has sums of its own. */
  private void across(KernelThread t, int matrix, int share, int row, int line) {
    int lane = t.indexInBlock();
    int lanes = t.blockSize();
    long start = wide.start(matrix, line) + wide.lines.distance(lane);
    DeviceArray<Object> sums =
        tile.sum(
            (long) share * shares.depth(),
            shares.end(share, depth),
            1,
            (r, k) -> narrow.at(true, narrow.start(matrix, row + r), k),
            (c, k) ->
                wide.at(
                    lane < wide.count - line - c * lanes,
                    start + wide.lines.distance((long) c * lanes),
                    k));
    for (int i = 0; i < sums.length(); i++) {
      Kernels.unroll();
      int first = line + i % tile.columns() * lanes;
      store(matrix, share, row + i / tile.columns(), first, lane, sums.load(i));
    }
  }

  private void store(int matrix, int share, int row, int line, int lane, Object sum) {
    long first = (long) matrix * narrow.count * wide.count + row * narrowStep;
    if (row < narrow.count && lane < wide.count - line)
      shares.store(share, first + places.distance(line) + places.distance(lane), sum);
  }
}
