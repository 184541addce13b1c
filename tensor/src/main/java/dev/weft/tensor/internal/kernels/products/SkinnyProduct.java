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
import org.jspecify.annotations.Nullable;

/**
 * Products with a few rows or columns, which are bound by reading the wide factor once. A block
 * takes some of its lines, and its threads share their depth, with neighbouring threads on
 * neighbouring memory.
 */
@Unchecked
final class SkinnyProduct {
  private static final int BLOCK_SIZE = 256;

  private final Patches patches;
  private final Const<Boolean> alongDepth;

  /** The threads of a block that have different lines. */
  private final Const<Integer> side;

  private final int few;
  private final int many;
  private final int depth;
  private final Const<Boolean> transposed;
  private final int bands;
  private final int splits;
  private final int share;
  private final Writer writer;
  private final @Nullable DeviceArray<Object> parts;

  private SkinnyProduct(Factor narrow, Factor wide, boolean transposed, Output output) {
    few = narrow.lines();
    many = wide.lines();
    depth = wide.depth();
    this.transposed = Const.of(transposed);
    long columns = transposed ? few : many;
    writer = new Writer(output, columns, 1);
    alongDepth = Const.of(wide.runsAlongDepth());
    int rows = ceilingPower(few);
    if (alongDepth.get()) {
      int run = wide.depthRun();
      patches = new Patches(narrow, wide, rows, rows > 2 || run < wide.chunk() ? 4 : 2, run);
      int deep = Math.clamp(Integer.highestOneBit(depth / run / 8), 8, BLOCK_SIZE);
      side = Const.of(narrowed(BLOCK_SIZE / deep, 1, wide, output.device()));
    } else {
      patches = new Patches(narrow, wide, rows, wide.chunk(), Math.min(2, narrow.depthRun()));
      int widest = Math.min(32, ceilingPower(Math.ceilDiv(many, wide.chunk())));
      side = Const.of(narrowed(widest, 2, wide, output.device()));
    }
    bands = Math.ceilDiv(many, side.get() * patches.columns());
    // A second kernel pays only if multiprocessors would be idle, and each thread keeps some work.
    Device device = output.device();
    long blocks = (long) wide.batch() * bands;
    int multiprocessors = device.capabilities().multiprocessors();
    int rounds = Math.ceilDiv(depth, step());
    long wanted = blocks >= multiprocessors * 3L / 2 ? 1 : 4L * multiprocessors / blocks;
    share = Math.max(8, Math.ceilDiv(rounds, (int) wanted)) * step();
    splits = Math.ceilDiv(depth, share);
    parts =
        splits == 1
            ? null
            : DeviceArray.uninitialized(
                device, patches.sums().boxes(), splits, output.length() / columns, columns);
  }

  static void compute(Factor left, Factor right, Output output) {
    SkinnyProduct product =
        left.lines() <= right.lines()
            ? new SkinnyProduct(left, right, false, output)
            : new SkinnyProduct(right, left, true, output);
    long blocks = (long) left.batch() * product.splits * product.bands;
    output.device().launch(Grid.of(blocks, BLOCK_SIZE), product::multiply);
    if (product.parts != null) PartialSums.finish(product.parts, right.lines(), output);
  }

  /** A small product is bound by how many rounds a thread waits for, so it takes more blocks. */
  private int narrowed(int widest, int least, Factor wide, Device device) {
    long wanted = 3L * device.capabilities().multiprocessors();
    int threads = widest;
    while (threads > least
        && (long) wide.batch() * Math.ceilDiv(many, threads * patches.columns()) < wanted
        && depth >= 2 * BLOCK_SIZE / threads * patches.depth()
        && (alongDepth.get() || depth <= 1024)) threads /= 2;
    return threads;
  }

  private static int ceilingPower(int n) {
    return Integer.highestOneBit(2 * n - 1);
  }

  /** The threads of a block that have the same lines. */
  private int deep() {
    return BLOCK_SIZE / side.get();
  }

  private int step() {
    return deep() * patches.depth();
  }

  private void multiply(KernelThread t) {
    int thread = t.indexInBlock();
    int own = alongDepth.get() ? thread / deep() : thread % side.get();
    int layer = alongDepth.get() ? thread % deep() : thread / side.get();
    int width = side.get() * patches.columns();
    int first = t.block() % bands * width;
    int split = t.block() / bands % splits;
    int batch = t.block() / bands / splits;
    int from = split * share;
    DeviceArray<Object> sums =
        patches.sum(
            batch,
            0,
            first + own * patches.columns(),
            from + layer * patches.depth(),
            from + Math.min(share, depth - from),
            step());

    // A group of lanes adds up the layers of each line.
    DType<Object> type = sums.type();
    int pitch = deep() + 1;
    DeviceArray<Object> layers = t.shared(type, width * pitch);
    Lanes lanes = t.lanes(Math.min(32, BLOCK_SIZE / width));
    int line = thread / lanes.width();
    for (int row = 0; row < patches.rows(); row++) {
      Kernels.unroll();
      if (row > 0) t.barrier();
      for (int c = 0; c < patches.columns(); c++) {
        Kernels.unroll();
        layers.store(
            (own * patches.columns() + c) * pitch + layer, sums.load(row * patches.columns() + c));
      }
      t.barrier();
      Object total = type.zero();
      for (int i = 0; i < deep(); i += lanes.width()) {
        Kernels.unroll();
        total = type.add(total, layers.load(line % width * pitch + i + lanes.rank()));
      }
      total = lanes.reduce(type, total, type::add);
      if (lanes.rank() != 0 || row >= few || line >= Math.min(width, many - first)) continue;
      long down = transposed.get() ? (long) batch * many + first + line : (long) batch * few + row;
      int column = transposed.get() ? row : first + line;
      if (parts == null) writer.store(down, column, writer.rounded(total));
      else parts.store(split, down, column, total);
    }
  }
}
