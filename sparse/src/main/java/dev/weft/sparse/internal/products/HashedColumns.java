package dev.weft.sparse.internal.products;

import static dev.weft.sparse.internal.products.ProductTerms.BLOCK_SIZE;
import static dev.weft.sparse.internal.products.ProductTerms.NARROW;
import static dev.weft.sparse.internal.products.ProductTerms.WIDE;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.products.ProductTerms.Window;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds a product's columns on devices with hardware lanes. One thread merges a short row. A group
 * of lanes gathers a longer row's in a hash table in shared memory, and a whole block marks the
 * longest rows' in a bitmap. Each way passes on the rows that are too much for it, and the first is
 * the one that suits the mean row. Both passes run the same kernels.
 */
@Unchecked
final class HashedColumns implements ProductPattern.Passes {
  private static final int SLOTS_PER_LANE = 32;
  private static final int MAX_TERMS_PER_LANE = 1024;

  /** A table counts as full when a column finds no slot in so many tries. */
  private static final int MAX_PROBES = 24;

  private static final int EMPTY = ProductTerms.NO_COLUMN;

  private static final int BITMAP_THREADS = 256;

  /** It is odd, so that the threads' runs of words start in different banks. */
  private static final int WORDS_PER_THREAD = 33;

  private static final int BITMAP_WORDS = BITMAP_THREADS * WORDS_PER_THREAD;

  /** Some rows in any order, followed by their number in the last element. */
  private record RowList(I32Array rows, boolean hasAll) {
    int size() {
      return hasAll ? (int) rows.length() - 1 : rows.get(rows.length() - 1);
    }

    int get(int i) {
      return hasAll ? i : rows.get(i);
    }

    void add(int row) {
      rows.set(rows.atomicAdd(rows.length() - 1, 1), row);
    }
  }

  /** The rows that so many threads try, of which there are at most {@code most}. */
  private record Bin(int threads, RowList rows, int most, RowList passedOn) {}

  /** Whether a pass lists columns in a pattern, or only counts them. */
  private record Output(boolean lists, DevicePattern pattern) {
    void put(int row, int place, int column) {
      if (place < pattern.length(row)) pattern.indices().set(pattern.start(row) + place, column);
    }
  }

  private final ProductTerms terms;
  private final I32Array lengths;
  private final Device device;
  private final List<Bin> bins = new ArrayList<>();

  HashedColumns(ProductTerms terms, I32Array lengths) {
    this.terms = terms;
    this.lengths = lengths;
    device = lengths.device();
  }

  @Override
  public void count() {
    // A pattern of the same kind stands in for the result, so that the kernels are the same.
    Output output =
        new Output(
            false,
            new DevicePattern(
                0, I32Array.uninitialized(device, 2), I32Array.uninitialized(device, 2)));
    int most = (int) lengths.length();
    RowList rows = new RowList(I32Array.uninitialized(device, most + 1L), true);
    int fewest = terms.suitMerging() ? 1 : terms.areFew(1) ? NARROW : WIDE;
    for (int threads : new int[] {1, NARROW, WIDE, BITMAP_THREADS}) {
      if (threads < fewest || most == 0) continue;
      Bin bin = new Bin(threads, rows, most, new RowList(I32Array.zeros(device, most + 1L), false));
      bins.add(bin);
      run(bin, output);
      rows = bin.passedOn;
      if (!device.isRecording()) most = rows.size();
    }
  }

  @Override
  public void list(DevicePattern result) {
    for (Bin bin : bins) run(bin, new Output(true, result));
  }

  private void run(Bin bin, Output output) {
    if (bin.threads == 1) merge(bin, output);
    else if (bin.threads == BITMAP_THREADS) mark(bin.rows, bin.most, output);
    else hash(Const.of(bin.threads), bin, output);
  }

  private void merge(Bin bin, Output output) {
    device.forEach(
        bin.most,
        row -> {
          int length =
              terms.merge(
                  row,
                  (place, column) -> {
                    if (output.lists) output.put(row, place, column);
                  });
          if (!output.lists) conclude(bin, row, length);
        });
  }

  /** Notes a row's length, or passes it on if that is negative. */
  private void conclude(Bin bin, int row, int length) {
    if (length >= 0) lengths.set(row, length);
    else bin.passedOn.add(row);
  }

  private void hash(Const<Integer> width, Bin bin, Output output) {
    device.launch(
        ProductTerms.grid(bin.most, width.get()),
        t -> {
          Lanes lanes = t.lanes(width.get());
          I32Array shared = t.sharedI32(BLOCK_SIZE * SLOTS_PER_LANE);
          int first = (t.indexInBlock() - lanes.rank()) * SLOTS_PER_LANE;
          int groups = t.blockCount() * (BLOCK_SIZE / lanes.width());
          for (int i = t.index() / lanes.width(); i < bin.rows.size(); i += groups) {
            int row = bin.rows.get(i);
            int count = terms.count(lanes, row);
            int wanted =
                Math.min(Math.max(count, lanes.width()), lanes.width() * SLOTS_PER_LANE / 2);
            Table table = new Table(lanes, shared, first, Integer.highestOneBit(4 * wanted - 1));
            table.clear();
            // Both passes fill a table in the same way, so they give up on the same rows.
            boolean fits =
                count <= lanes.width() * MAX_TERMS_PER_LANE
                    && terms.walk(
                        lanes,
                        row,
                        Window.all(),
                        1,
                        0,
                        1,
                        (_, _, entry) -> table.add(terms.right().index(entry)));
            int length = fits ? table.compact() : -1;
            if (output.lists) {
              table.sort(length);
              for (int k = lanes.rank(); k < length; k += lanes.width())
                output.put(row, k, table.get(k));
            } else if (lanes.rank() == 0) {
              conclude(bin, row, length);
            }
            lanes.barrier();
          }
        });
  }

  /** The bitmap covers one window of columns after another, and skips those that are empty. */
  private void mark(RowList rows, int most, Output output) {
    device.launch(
        Grid.of(Math.min(most, 32L * device.capabilities().multiprocessors()), BITMAP_THREADS),
        t -> {
          I32Array bitmap = t.sharedI32(BITMAP_WORDS);
          int own = t.indexInBlock() * WORDS_PER_THREAD;
          for (int i = t.block(); i < rows.size(); i += t.blockCount()) {
            int row = rows.get(i);
            int length = 0;
            for (int from = nextColumn(t, row, 0); from != EMPTY; ) {
              Window window = new Window(from, from + BITMAP_WORDS * Integer.SIZE);
              for (int k = 0; k < WORDS_PER_THREAD; k++) bitmap.set(own + k, 0);
              t.barrier();
              markWindow(t, row, window, bitmap);
              t.barrier();
              int count = 0;
              for (int k = 0; k < WORDS_PER_THREAD; k++)
                count += Integer.bitCount(bitmap.get(own + k));
              int place = length + t.exclusiveScan(DType.I32, count, 0, (a, b) -> a + b);
              for (int k = own; output.lists && k < own + WORDS_PER_THREAD; k++) {
                for (int bits = bitmap.get(k); bits != 0; bits &= bits - 1)
                  output.put(
                      row, place++, from + k * Integer.SIZE + Integer.numberOfTrailingZeros(bits));
              }
              length += t.sum(count);
              from =
                  window.to() < terms.right().columns() ? nextColumn(t, row, window.to()) : EMPTY;
            }
            if (!output.lists && t.indexInBlock() == 0) lengths.set(row, length);
          }
        });
  }

  private void markWindow(KernelThread t, int row, Window window, I32Array bitmap) {
    terms.walk(
        t.lanes(WIDE),
        row,
        window,
        1,
        t.indexInBlock() / WIDE,
        BITMAP_THREADS / WIDE,
        (_, _, entry) -> {
          int bit = terms.right().index(entry) - window.from();
          bitmap.atomicOr(bit >> 5, 1 << bit);
          return true;
        });
  }

  /** The row's least column from a given one on, or {@link #EMPTY}. */
  private int nextColumn(KernelThread t, int row, int from) {
    DevicePattern left = terms.left();
    DevicePattern right = terms.right();
    int least = EMPTY;
    for (int k = left.start(row) + t.indexInBlock(); k < left.end(row); k += BITMAP_THREADS) {
      int inner = left.index(k);
      int entry = right.firstFrom(inner, from);
      if (entry < right.end(inner)) least = Math.min(least, right.index(entry));
    }
    return t.min(least);
  }

  /** A group's set of columns, in a power of two of slots. All its lanes call each method. */
  private record Table(Lanes lanes, I32Array shared, int first, int size) {
    int get(int slot) {
      return shared.get(first + slot);
    }

    void clear() {
      for (int slot = lanes.rank(); slot < size; slot += lanes.width())
        shared.set(first + slot, EMPTY);
      lanes.barrier();
    }

    /** Adds each lane's column, and gives whether they fit. The least column wins an empty slot. */
    boolean add(int column) {
      int slot = ProductTerms.hash(column, size);
      int probes = 0;
      while (true) {
        int found = get(slot);
        while (found != column && found != EMPTY && probes < MAX_PROBES) {
          slot = (slot + ++probes) & (size - 1);
          found = get(slot);
        }
        if (!lanes.any(found == EMPTY)) return lanes.all(found == column);
        lanes.barrier();
        if (found == EMPTY) shared.atomicMin(first + slot, column);
        lanes.barrier();
      }
    }

    /** Moves the columns to the front, and gives their number. */
    int compact() {
      int count = 0;
      for (int slot = lanes.rank(); slot < size; slot += lanes.width()) {
        int column = get(slot);
        int taken = (int) lanes.ballot(column != EMPTY);
        lanes.barrier();
        if (column != EMPTY)
          shared.set(first + count + Integer.bitCount(taken & ~(-1 << lanes.rank())), column);
        count += Integer.bitCount(taken);
      }
      lanes.barrier();
      return count;
    }

    /** A bitonic sort whose exchanges all go one way, so that the count can be any. */
    void sort(int count) {
      for (int run = 1; run < count; run *= 2) {
        for (int gap = run; gap > 0; gap /= 2) {
          int flip = gap == run ? 2 * run - 1 : gap;
          for (int pair = lanes.rank(), low;
              (low = pair + (pair & -gap)) < count;
              pair += lanes.width()) {
            int high = low ^ flip;
            if (high >= count) continue;
            int a = get(low);
            int b = get(high);
            shared.set(first + low, Math.min(a, b));
            shared.set(first + high, Math.max(a, b));
          }
          lanes.barrier();
        }
      }
    }
  }
}
