package dev.weft.sparse.internal.products;

import dev.weft.Grid;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.storage.MatrixRows;

/**
 * The terms of a product of sparse matrices, which are the pairs of entries that meet. A group of
 * lanes takes a row's terms in order, one for each lane, however long the right factor's rows are.
 *
 * @param left its columns may be in any order
 */
@Unchecked
record ProductTerms(DevicePattern left, DevicePattern right) {
  static final int BLOCK_SIZE = 128;
  static final int NO_COLUMN = Integer.MAX_VALUE;
  static final int NARROW = 8;
  static final int WIDE = MatrixRows.MAX_LANES;

  /** A row with up to this many terms is short. */
  private static final int FEW = 64;

  /** The most rows of the right factor that one thread merges. */
  private static final int CURSORS = 8;

  private static final int MAX_BLOCKS = 1 << 16;

  /** The columns from one up to another. */
  record Window(int from, int to) {
    static Window all() {
      return new Window(0, NO_COLUMN);
    }
  }

  /** All lanes call it together. Those that are not active repeat the last term. */
  interface Visitor {
    /** Gives whether to go on, which must be the same in all lanes. */
    boolean visit(boolean active, int leftEntry, int rightElement);
  }

  interface ColumnSink {
    void put(int place, int column);
  }

  /** A grid whose groups stride over some items. */
  static Grid grid(long items, int lanes) {
    return Grid.of(Math.clamp(Math.ceilDiv(items * lanes, BLOCK_SIZE), 1, MAX_BLOCKS), BLOCK_SIZE);
  }

  /** A column's slot among a power of two of them, by Fibonacci hashing. */
  static int hash(int column, int slots) {
    return (column * 0x9E3779B1) >>> (Integer.numberOfLeadingZeros(slots) + 1);
  }

  /** Whether the mean row is short, if each right entry has some elements. It does not wait. */
  boolean areFew(int elements) {
    return meanLength(left) * meanLength(right) * elements <= FEW;
  }

  /** Whether the mean row suits {@link #merge}. */
  boolean suitMerging() {
    return areFew(1) && meanLength(left) <= CURSORS;
  }

  /**
   * On one thread, passes on a short row's distinct columns in order, and gives their number. For
   * any other row it gives -1.
   */
  int merge(int row, ColumnSink sink) {
    if (left.length(row) > CURSORS) return -1;
    int[] next = new int[CURSORS];
    int[] ends = new int[CURSORS];
    int[] heads = new int[CURSORS];
    int count = 0;
    for (int k = 0; k < CURSORS; k++) {
      Kernels.unroll();
      if (k < left.length(row)) {
        int inner = left.index(left.start(row) + k);
        next[k] = right.start(inner);
        ends[k] = right.end(inner);
      }
      count += ends[k] - next[k];
    }
    if (count > FEW) return -1;
    // The first round only loads the heads, which start equal to the least.
    for (int place = 0, least = 0; ; place++) {
      int taken = least;
      least = NO_COLUMN;
      for (int k = 0; k < CURSORS; k++) {
        Kernels.unroll();
        if (heads[k] == taken) heads[k] = next[k] < ends[k] ? right.index(next[k]++) : NO_COLUMN;
      }
      for (int k = 0; k < CURSORS; k++) {
        Kernels.unroll();
        least = Math.min(least, heads[k]);
      }
      if (least == NO_COLUMN) return place;
      sink.put(place, least);
    }
  }

  /** The number of a row's terms, for all lanes. */
  int count(Lanes lanes, int row) {
    int count = 0;
    for (int entry = left.start(row) + lanes.rank(); entry < left.end(row); entry += lanes.width())
      count += right.length(left.index(entry));
    return lanes.sum(count);
  }

  /**
   * Visits a row's terms inside a window, and gives whether it came to their end.
   *
   * @param elements the terms that each right entry stands for
   * @param group this one's number among the {@code groups} that share the row
   */
  boolean walk(
      Lanes lanes, int row, Window window, int elements, int group, int groups, Visitor visitor) {
    int width = lanes.width();
    // The groups share out a long row's entries, and a short row's terms.
    boolean byEntries = left.length(row) >= groups * width;
    int step = byEntries ? groups * width : width;
    int end = left.end(row);
    for (int first = left.start(row) + (byEntries ? group * width : 0);
        first < end;
        first += step) {
      int from = 0;
      int to = 0;
      if (first + lanes.rank() < end) {
        int inner = left.index(first + lanes.rank());
        from = window.from == 0 ? right.start(inner) : right.firstFrom(inner, window.from);
        to = window.to >= right.columns() ? right.end(inner) : right.firstFrom(inner, window.to);
      }
      int termsSoFar = lanes.inclusiveSum((to - from) * elements);
      int total = lanes.shuffle(termsSoFar, width - 1);
      int shift = to * elements - termsSoFar;
      for (int base = byEntries ? 0 : group * width;
          base < total;
          base += byEntries ? width : groups * width) {
        int term = Math.min(base + lanes.rank(), total - 1);
        int owner = 0;
        for (int half = width / 2; half > 0; half /= 2) {
          Kernels.unroll();
          if (lanes.shuffle(termsSoFar, owner + half - 1) <= term) owner += half;
        }
        int element = term + lanes.shuffle(shift, owner);
        if (!visitor.visit(base + lanes.rank() < total, first + owner, element)) return false;
      }
    }
    return true;
  }

  private static double meanLength(DevicePattern pattern) {
    return pattern.capacity() / Math.max(pattern.rows(), 1.0);
  }
}
