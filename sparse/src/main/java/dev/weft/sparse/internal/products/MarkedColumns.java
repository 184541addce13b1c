package dev.weft.sparse.internal.products;

import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import java.io.Serializable;

/**
 * Finds a product's columns on devices without hardware lanes. Each worker takes whole rows, and
 * marks their columns in a bitmap of its own. A word has 32 marks, and above them a stamp that
 * tells whose they are, so that it need not be cleared.
 *
 * @param marks a bitmap of {@code words} for each worker
 */
@Unchecked
record MarkedColumns(
    DevicePattern left, DevicePattern right, I32Array lengths, I64Array marks, int words)
    implements ProductPattern.Passes {
  private static final int WORKERS_PER_CORE = 4;
  private static final int CHUNKS_PER_WORKER = 8;

  /** There are fewer workers if their bitmaps would have more words. */
  private static final int MAX_WORDS = 1 << 26;

  /** It keeps the bitmaps of two workers in different cache lines. */
  private static final int PADDING = 16;

  private interface RowWork extends Serializable {
    void run(int bitmap, int row);
  }

  /** Takes a column, and the marks that its word had. It gives the count so far. */
  private interface Counter {
    int next(int count, int column, int marks);
  }

  static MarkedColumns of(DevicePattern left, DevicePattern right, I32Array lengths) {
    int words = right.columns() / Integer.SIZE + PADDING;
    int workers = WORKERS_PER_CORE * left.device().capabilities().multiprocessors();
    workers = Math.min(workers, Math.min(left.rows(), MAX_WORDS / words));
    return new MarkedColumns(
        left, right, lengths, I64Array.zeros(left.device(), (long) workers * words), words);
  }

  @Override
  public void count() {
    forEachRow(
        (bitmap, row) ->
            lengths.set(
                row,
                mark(bitmap, row, row, (count, column, old) -> count + (~old >>> column & 1))));
  }

  /** It lists and sorts a row's words in the row's own room, and then spells them out. */
  @Override
  public void list(DevicePattern result) {
    I32Array columns = result.indices();
    forEachRow(
        (bitmap, row) -> {
          int start = result.start(row);
          int end = result.end(row);
          if (end - start < lengths.get(row)) {
            for (int entry = start; entry < end; entry++) columns.set(entry, entry - start);
            return;
          }
          Counter noteWord =
              (count, column, old) -> {
                // A repeat is written too, and then overwritten, which saves a hard branch.
                if (start + count < end) columns.set(start + count, column >> 5);
                return count + (Integer.numberOfLeadingZeros(old) >> 5);
              };
          int endOfWords = start + mark(bitmap, row, ~row, noteWord);
          sort(columns, start, endOfWords);
          for (int k = endOfWords - 1, entry = end; k >= start; k--) {
            int word = columns.get(k);
            int bits = (int) marks.get(bitmap + word);
            entry -= Integer.bitCount(bits);
            for (int next = entry; bits != 0; bits &= bits - 1)
              columns.set(next++, word * Integer.SIZE + Integer.numberOfTrailingZeros(bits));
          }
        });
  }

  private void forEachRow(RowWork work) {
    int workers = (int) (marks.length() / words);
    long chunks = (long) workers * CHUNKS_PER_WORKER;
    long rows = left.rows();
    left.device()
        .forEach(
            workers,
            worker -> {
              for (long chunk = worker; chunk < chunks; chunk += workers) {
                int end = (int) ((chunk + 1) * rows / chunks);
                for (int row = (int) (chunk * rows / chunks); row < end; row++)
                  work.run(worker * words, row);
              }
            });
  }

  /** Marks the column of each of a row's terms. */
  private int mark(int bitmap, int row, int stamp, Counter counter) {
    int count = 0;
    for (int entry = left.start(row), end = left.end(row); entry < end; entry++) {
      int inner = left.index(entry);
      for (int other = right.start(inner), last = right.end(inner); other < last; other++) {
        int column = right.index(other);
        long word = marks.get(bitmap + (column >> 5));
        int foreign = (int) (word >> Integer.SIZE) ^ stamp;
        int old = (int) word & ~((foreign | -foreign) >> 31);
        marks.set(
            bitmap + (column >> 5),
            (long) stamp << Integer.SIZE | Integer.toUnsignedLong(old | 1 << column));
        count = counter.next(count, column, old);
      }
    }
    return count;
  }

  /** Shell's sort, which for few keys is sorting by insertion. */
  private static void sort(I32Array keys, int start, int end) {
    int gap = 1;
    while (gap < (end - start) / 16) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
      for (int next = start + gap; next < end; next++) {
        int key = keys.get(next);
        int place = next;
        for (; place - gap >= start && keys.get(place - gap) > key; place -= gap)
          keys.set(place, keys.get(place - gap));
        keys.set(place, key);
      }
    }
  }
}
