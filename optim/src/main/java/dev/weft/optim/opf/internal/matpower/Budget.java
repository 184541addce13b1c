package dev.weft.optim.opf.internal.matpower;

import dev.weft.internal.io.Heap;

/**
 * Bounds the time and memory of a file by counting the numbers that it makes. It may make a few for
 * each one that it spells out, so a short file cannot ask for much.
 */
final class Budget {
  static final int MAX_EXTENT = 1 << 20;
  private static final int MAX_NESTING = 32;
  private static final int MAX_SIZE = 1 << 24;
  private static final int MAX_TOTAL = 1 << 26;
  private static final int FREE = 1 << 18;
  private static final int FOR_EACH_WRITTEN = 64;

  private long allowed = FREE;
  private long spent;

  void countWritten(int numbers) {
    allowed = Math.min(allowed + (long) numbers * FOR_EACH_WRITTEN, MAX_TOTAL);
  }

  /** Pays for a matrix, and gives its number of elements. */
  int spend(double rows, double columns) {
    checkExtents(rows, columns);
    if (rows * columns > MAX_SIZE) throw tooLarge(MAX_SIZE + " numbers");
    int size = (int) (rows * columns);
    // An empty matrix may still have many rows or columns to walk through.
    spent += Math.max(size, (int) Math.max(rows, columns));
    if (spent > allowed)
      throw new Refusal("The file computes more than " + allowed + " numbers, its limit");
    if (!Heap.holds((double) spent * Double.BYTES))
      throw new Refusal("The file needs " + Heap.shortage());
    return size;
  }

  static void checkExtents(double rows, double columns) {
    if (rows > MAX_EXTENT) throw tooLarge(MAX_EXTENT + " rows");
    if (columns > MAX_EXTENT) throw tooLarge(MAX_EXTENT + " columns");
  }

  static void checkNesting(int depth) {
    if (depth > MAX_NESTING) throw new Refusal("This is nested more than " + MAX_NESTING + " deep");
  }

  private static Refusal tooLarge(String limit) {
    return new Refusal("A matrix has more than " + limit);
  }
}
