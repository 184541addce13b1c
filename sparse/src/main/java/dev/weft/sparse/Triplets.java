package dev.weft.sparse;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Entries in any order, on their way to a {@link HostMatrix}. */
final class Triplets {
  private static final int FIRST_CAPACITY = 1024;

  private final int rows;
  private final int columns;
  private int[] rowIndices = {};
  private int[] columnIndices = {};
  private double[] values = {};
  private double @Nullable [] imaginary;
  private int size;

  Triplets(int rows, int columns, boolean complex) {
    Limits.checkShape(rows, columns);
    this.rows = rows;
    this.columns = columns;
    imaginary = complex ? new double[0] : null;
  }

  /** Checks a caller's arrays, and reads them in place. */
  static Triplets wrap(
      int rows,
      int columns,
      int[] rowIndices,
      int[] columnIndices,
      double[] values,
      double @Nullable [] imaginary) {
    Triplets triplets = new Triplets(rows, columns, imaginary != null);
    int size = values.length;
    checkLength("row indices", rowIndices.length, size);
    checkLength("column indices", columnIndices.length, size);
    if (imaginary != null) checkLength("imaginary parts", imaginary.length, size);
    Limits.checkEntries("A list of " + size + " triplets", size, bytesPerEntry(imaginary != null));
    for (int i = 0; i < size; i++) {
      int row = rowIndices[i];
      int column = columnIndices[i];
      if (row < 0 || row >= rows || column < 0 || column >= columns)
        throw new IllegalArgumentException(
            "Triplet "
                + i
                + " at ("
                + row
                + ", "
                + column
                + ") is outside a matrix of "
                + rows
                + " x "
                + columns);
    }
    triplets.rowIndices = rowIndices;
    triplets.columnIndices = columnIndices;
    triplets.values = values;
    triplets.imaginary = imaginary;
    triplets.size = size;
    return triplets;
  }

  /** The heap that an entry takes during {@link #compress}: as a triplet, in order, and stored. */
  static int bytesPerEntry(boolean complex) {
    return complex ? 48 : 32;
  }

  void add(int row, int column, double real, double imaginaryPart) {
    if (size == values.length) grow();
    rowIndices[size] = row;
    columnIndices[size] = column;
    values[size] = real;
    if (imaginary != null) imaginary[size] = imaginaryPart;
    size++;
  }

  HostMatrix compress() {
    int[] rowStarts = new int[rows + 1];
    int[] order = orderByRow(rowStarts);
    int distinct = 0;
    for (int row = 0; row < rows; row++)
      distinct += orderByColumn(order, rowStarts[row], rowStarts[row + 1]);

    int[] storedColumns = new int[distinct];
    double[] stored = new double[distinct];
    double[] storedImaginary = new double[imaginary == null ? 0 : distinct];
    int entry = -1;
    for (int row = 0, next = 0; row < rows; row++) {
      for (int previous = -1; next < rowStarts[row + 1]; next++) {
        int triplet = order[next];
        boolean repeated = columnIndices[triplet] == previous;
        previous = columnIndices[triplet];
        if (!repeated) storedColumns[++entry] = previous;
        // A sum that started from zero would lose the sign of -0.0.
        stored[entry] = repeated ? stored[entry] + values[triplet] : values[triplet];
        if (imaginary != null)
          storedImaginary[entry] =
              repeated ? storedImaginary[entry] + imaginary[triplet] : imaginary[triplet];
      }
      rowStarts[row + 1] = entry + 1;
    }
    return new HostMatrix(
        columns, rowStarts, storedColumns, stored, imaginary == null ? null : storedImaginary);
  }

  /** A stable counting sort, which also fills in where each row starts. */
  private int[] orderByRow(int[] rowStarts) {
    for (int i = 0; i < size; i++) rowStarts[rowIndices[i]]++;
    for (int row = 0; row < rows; row++) rowStarts[row + 1] += rowStarts[row];
    int[] order = new int[size];
    for (int i = size - 1; i >= 0; i--) order[--rowStarts[rowIndices[i]]] = i;
    return order;
  }

  /** Sorts one row stably, and gives the number of its distinct columns. */
  private int orderByColumn(int[] order, int from, int to) {
    int next = from + 1;
    while (next < to && columnIndices[order[next - 1]] < columnIndices[order[next]]) next++;
    if (next >= to) return to - from;

    long[] keys = new long[to - from];
    Arrays.setAll(keys, i -> ((long) columnIndices[order[from + i]] << 32) | order[from + i]);
    Arrays.sort(keys);
    int distinct = 0;
    for (int i = 0; i < keys.length; i++) {
      order[from + i] = (int) keys[i];
      if (i == 0 || keys[i] >> 32 != keys[i - 1] >> 32) distinct++;
    }
    return distinct;
  }

  private void grow() {
    int capacity = Math.clamp(size * 3L / 2, FIRST_CAPACITY, Limits.MAX_SIZE);
    rowIndices = Arrays.copyOf(rowIndices, capacity);
    columnIndices = Arrays.copyOf(columnIndices, capacity);
    values = Arrays.copyOf(values, capacity);
    if (imaginary != null) imaginary = Arrays.copyOf(imaginary, capacity);
  }

  private static void checkLength(String name, int length, int values) {
    if (length != values)
      throw new IllegalArgumentException(
          "There are " + length + " " + name + " for " + values + " values");
  }
}
