package dev.weft.sparse.internal.products;

import static dev.weft.sparse.internal.products.ProductTerms.BLOCK_SIZE;
import static dev.weft.sparse.internal.products.ProductTerms.NARROW;
import static dev.weft.sparse.internal.products.ProductTerms.NO_COLUMN;
import static dev.weft.sparse.internal.products.ProductTerms.WIDE;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Lanes;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.products.ProductTerms.Window;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.vectors.Numbers;
import org.jspecify.annotations.Nullable;

/**
 * The values of z = alpha x y + beta old, on z's pattern, in one kernel. Each element's terms are
 * added in the order of x's entries, so every schedule gives the same bits.
 *
 * @param old is read by the thread that sets the same element, so it may be z
 */
@Unchecked
public record MatrixProduct<T>(
    T alpha, BlockArrays<T> x, BlockArrays<T> y, T beta, BlockArrays<T> old, BlockArrays<T> z) {
  /** The sums in shared memory for each lane. A narrow group has room for the widest block. */
  private static final int SUMS_PER_LANE = 8;

  private static final int CACHED_COLUMNS = 8192;
  private static final int CHUNKS_PER_CORE = 64;
  private static final int MIN_BLOCKS_PER_CHUNK = 512;

  /** A block's shared memory, and a thread's index in it. */
  private record Sums<T>(I32Array columns, DeviceArray<T> values, int thread) {}

  /** Queues z = x y, for values that have no derivatives. */
  public static <T> void multiply(BlockArrays<T> x, BlockArrays<T> y, BlockArrays<T> z) {
    DType<T> type = z.values().type();
    new MatrixProduct<>(type.one(), x, y, type.zero(), z, z).runFast();
  }

  /** Queues the work, with its derivatives if there are any. */
  public void run() {
    Device device = device();
    Tape tape = Tape.current(device).orElse(null);
    if (tape != null) {
      tape.ignoring(this::runFast);
      // A derivative cannot read an array that its kernel writes, so here each element searches.
      tape.addEquivalent(
          () ->
              z.setValues(
                  () -> {},
                  (_, row, column, i, j) ->
                      plusTerm(initial(row, column, i, j), x.productWith(y, row, column, i, j))));
    } else if (Tangents.current(device).isPresent()) {
      device.forEach(z.pattern().rows(), row -> setRow(row, null));
    } else {
      runFast();
    }
  }

  private void runFast() {
    if (Tuning.SPMV.cooperates(device())) byGroups();
    else byChunks();
  }

  private void byChunks() {
    int rows = z.pattern().rows();
    // Each chunk clears a cache, which few entries would not repay.
    int wanted = Math.min(rows, z.pattern().capacity() / MIN_BLOCKS_PER_CHUNK);
    int chunks = Math.clamp(wanted, 1, CHUNKS_PER_CORE * device().capabilities().multiprocessors());
    device()
        .forEach(
            chunks,
            chunk -> {
              int[] cache = new int[CACHED_COLUMNS];
              int end = (int) ((chunk + 1L) * rows / chunks);
              for (int row = (int) ((long) chunk * rows / chunks); row < end; row++)
                setRow(row, cache);
            });
  }

  /** The cache holds a guess at each column's block, which saves most searches. */
  private void setRow(int row, int @Nullable [] cache) {
    DevicePattern pattern = z.pattern();
    int start = pattern.start(row);
    int end = pattern.end(row);
    for (int block = start; block < end; block++) {
      int column = pattern.index(block);
      if (cache != null) cache[slotOf(column)] = block;
      for (int i = 0; i < z.height(); i++) {
        for (int j = 0; j < z.width(); j++) z.set(block, i, j, initial(row, column, i, j));
      }
    }
    for (int left = x.pattern().start(row), lefts = x.pattern().end(row); left < lefts; left++) {
      int inner = x.pattern().index(left);
      int rights = y.pattern().end(inner);
      for (int right = y.pattern().start(inner); right < rights; right++) {
        int column = y.pattern().index(right);
        int block = cache == null ? -1 : cache[slotOf(column)];
        if (block < start || block >= end || pattern.index(block) != column)
          block = pattern.find(row, column);
        if (block < 0) continue;
        for (int i = 0; i < z.height(); i++) {
          for (int j = 0; j < z.width(); j++)
            z.set(block, i, j, plusTerm(z.at(block, i, j), term(left, right, i, j)));
        }
      }
    }
  }

  private static int slotOf(int column) {
    return ProductTerms.hash(column, CACHED_COLUMNS);
  }

  /**
   * A group of lanes sums one row of elements in shared memory. A row that does not fit is cut
   * wherever a tile of z's blocks starts, so there is an item of work for each row and each tile.
   * If most rows are short, narrow groups try the items first, and the wide one does what is left.
   */
  private void byGroups() {
    DevicePattern pattern = z.pattern();
    ProductTerms terms = new ProductTerms(x.pattern(), y.pattern());
    Const<Integer> atOnce = Const.of(terms.areFew(z.width()) ? WIDE / NARROW : 1);
    long items =
        ((long) pattern.rows() + Math.ceilDiv(pattern.capacity(), room(WIDE))) * z.height();
    // Long rows often come together, so a wide group's items lie far apart.
    long stride = Math.ceilDiv(items, atOnce.get());
    device()
        .launch(
            ProductTerms.grid(stride, WIDE),
            t -> {
              Sums<T> sums =
                  new Sums<>(
                      t.sharedI32(BLOCK_SIZE * SUMS_PER_LANE),
                      t.shared(type(), BLOCK_SIZE * SUMS_PER_LANE),
                      t.indexInBlock());
              Lanes wide = t.lanes(WIDE);
              int groups = t.blockCount() * (BLOCK_SIZE / WIDE);
              for (long first = t.index() / WIDE; first < stride; first += groups) {
                int pending = 1;
                if (atOnce.get() > 1) {
                  Lanes narrow = t.lanes(NARROW);
                  long item = first + wide.rank() / NARROW * stride;
                  boolean done = item >= items || setIfShort(narrow, sums, terms, item);
                  pending = (int) wide.ballot(!done && narrow.rank() == 0);
                  wide.barrier();
                }
                for (; pending != 0; pending &= pending - 1)
                  setPiece(
                      wide,
                      sums,
                      terms,
                      first + Integer.numberOfTrailingZeros(pending) / NARROW * stride);
              }
            });
  }

  /** The blocks that a group has room for. */
  private int room(int lanes) {
    return lanes * SUMS_PER_LANE / z.width();
  }

  private boolean setIfShort(Lanes lanes, Sums<T> sums, ProductTerms terms, long item) {
    if (item / z.height() >= z.pattern().rows()) return false;
    int row = (int) (item / z.height());
    int count = z.pattern().length(row);
    if (count > room(NARROW) || x.pattern().length(row) > NARROW * NARROW) return false;
    setBlocks(
        lanes,
        sums,
        terms,
        row,
        (int) (item % z.height()),
        z.pattern().start(row),
        count,
        Window.all());
    return true;
  }

  /** A row's item has its first piece. A tile's has the later piece that starts with it, if any. */
  private void setPiece(Lanes lanes, Sums<T> sums, ProductTerms terms, long item) {
    DevicePattern pattern = z.pattern();
    int tile = room(WIDE);
    long piece = item / z.height();
    boolean leads = piece < pattern.rows();
    int from = leads ? pattern.start((int) piece) : (int) (piece - pattern.rows()) * tile;
    if (from >= pattern.count()) return;
    int row = leads ? (int) piece : pattern.rowOf(from);
    boolean whole = pattern.length(row) <= tile;
    if (!leads && (whole || from == pattern.start(row))) return;
    int end = pattern.end(row);
    int to = whole ? end : Math.min(end, (from / tile + 1) * tile);
    Window window =
        new Window(leads ? 0 : pattern.index(from), to == end ? NO_COLUMN : pattern.index(to));
    setBlocks(lanes, sums, terms, row, (int) (item % z.height()), from, to - from, window);
  }

  /** Sets row i of {@code count} blocks, whose columns are all of the row's inside the window. */
  private void setBlocks(
      Lanes lanes,
      Sums<T> shared,
      ProductTerms terms,
      int row,
      int i,
      int from,
      int count,
      Window window) {
    if (count == 0) return;
    I32Array columns = shared.columns;
    DeviceArray<T> sums = shared.values;
    int own = (shared.thread - lanes.rank()) * SUMS_PER_LANE;
    int width = z.width();
    for (int k = lanes.rank(); k < count * width; k += lanes.width()) {
      int column = z.pattern().index(from + k / width);
      if (k % width == 0) columns.set(own + k / width, column);
      sums.store(own + k, initial(row, column, i, k % width));
    }
    lanes.barrier();
    terms.walk(
        lanes,
        row,
        window,
        width,
        0,
        1,
        (active, left, element) -> {
          int column = y.pattern().index(element / width);
          T term = term(left, element / width, i, element % width);
          int place = 0;
          for (int rest = count; rest > 1; rest -= rest >> 1) {
            if (columns.get(own + place + (rest >> 1)) <= column) place += rest >> 1;
          }
          boolean adds = active && columns.get(own + place) == column;
          int sum = own + place * width + element % width;
          // The terms of one left entry have different columns, so they can be added at once.
          int last = lanes.shuffle(left, lanes.width() - 1);
          for (int turn = lanes.shuffle(left, 0); turn <= last; turn++) {
            if (adds && left == turn) sums.store(sum, plusTerm(sums.load(sum), term));
            lanes.barrier();
          }
          return true;
        });
    for (int k = lanes.rank(); k < count * width; k += lanes.width())
      z.set(from + k / width, i, k % width, sums.load(own + k));
    lanes.barrier();
  }

  private T initial(int row, int column, int i, int j) {
    return type().isZero(beta)
        ? type().zero()
        : type().multiply(beta, old.element(row, column, i, j));
  }

  private T term(int left, int right, int i, int j) {
    return x.plusProduct(type().zero(), left, y, right, i, j);
  }

  private T plusTerm(T sum, T term) {
    return Numbers.plus(type(), sum, alpha, term);
  }

  private DType<T> type() {
    return z.values().type();
  }

  private Device device() {
    return z.values().device();
  }
}
