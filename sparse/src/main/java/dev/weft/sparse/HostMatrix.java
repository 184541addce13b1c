package dev.weft.sparse;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable sparse matrix in the host's memory, in compressed sparse row form.
 *
 * <p>Indices start at 0. The columns of a row are sorted and distinct, and an entry may be zero. A
 * matrix has at most 2,000,000,000 rows, columns and entries. Accessors give copies.
 */
public final class HostMatrix {
  private final int columns;
  final int[] rowStarts;
  final int[] columnIndices;
  final double[] values;
  final double @Nullable [] imaginary;

  HostMatrix(
      int columns,
      int[] rowStarts,
      int[] columnIndices,
      double[] values,
      double @Nullable [] imaginary) {
    this.columns = columns;
    this.rowStarts = rowStarts;
    this.columnIndices = columnIndices;
    this.values = values;
    this.imaginary = imaginary;
  }

  /**
   * A real matrix from entries in any order. Entries at one place are summed, in the order given.
   *
   * @throws IllegalArgumentException if the lengths differ or an index is out of range
   */
  public static HostMatrix ofTriplets(
      int rows, int columns, int[] rowIndices, int[] columnIndices, double[] values) {
    return Triplets.wrap(rows, columns, rowIndices, columnIndices, values, null).compress();
  }

  /** Like {@link #ofTriplets}, for a complex matrix. */
  public static HostMatrix ofComplexTriplets(
      int rows,
      int columns,
      int[] rowIndices,
      int[] columnIndices,
      double[] real,
      double[] imaginary) {
    Objects.requireNonNull(imaginary, "imaginary");
    return Triplets.wrap(rows, columns, rowIndices, columnIndices, real, imaginary).compress();
  }

  /**
   * The 5-point Laplacian on a grid of n x n points: 4 on the diagonal, and -1 for each neighbour.
   *
   * @throws IllegalArgumentException if n is not positive, or the matrix would be too large
   */
  public static HostMatrix poisson2d(int n) {
    return Poisson.matrix(2, n);
  }

  /** Like {@link #poisson2d}, with 7 points on a grid of n x n x n, and 6 on the diagonal. */
  public static HostMatrix poisson3d(int n) {
    return Poisson.matrix(3, n);
  }

  /** The number of rows. */
  public int rows() {
    return rowStarts.length - 1;
  }

  /** The number of columns. */
  public int columns() {
    return columns;
  }

  /** The number of stored entries, zeros included. */
  public long entries() {
    return values.length;
  }

  /** Whether it stores imaginary parts. */
  public boolean isComplex() {
    return imaginary != null;
  }

  /** Where each row's entries start, followed by the number of entries. */
  public int[] rowStarts() {
    return rowStarts.clone();
  }

  /** The column of each entry. */
  public int[] columnIndices() {
    return columnIndices.clone();
  }

  /** The real part of each entry. */
  public double[] values() {
    return values.clone();
  }

  /** The imaginary part of each entry: zeros for a real matrix. */
  public double[] imaginaryValues() {
    return imaginary == null ? new double[values.length] : imaginary.clone();
  }

  /** The real part of one element, which is zero where nothing is stored. */
  public double get(int row, int column) {
    int entry = find(row, column);
    return entry < 0 ? 0 : values[entry];
  }

  /** The imaginary part of one element. */
  public double getImaginary(int row, int column) {
    int entry = find(row, column);
    return entry < 0 || imaginary == null ? 0 : imaginary[entry];
  }

  /**
   * Whether it equals its conjugate transpose, to within a relative difference between each pair of
   * elements. For a real matrix that is symmetry.
   */
  public boolean isHermitian(double tolerance) {
    if (rows() != columns) return false;
    for (int row = 0; row < rows(); row++) {
      for (int entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++) {
        Scalar own = at(entry);
        Scalar mirrored = at(find(/* row= */ columnIndices[entry], /* column= */ row)).conjugate();
        if (!(own.minus(mirrored).abs() <= tolerance * own.abs())) return false;
      }
    }
    return true;
  }

  /**
   * The real parts of all elements, in row-major order.
   *
   * @throws IllegalArgumentException if they do not fit an array
   */
  public double[] toDense() {
    Limits.checkEntries("The dense form of a " + this, (double) rows() * columns, Double.BYTES);
    double[] dense = new double[rows() * columns];
    for (int row = 0; row < rows(); row++) {
      for (int entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++)
        dense[row * columns + columnIndices[entry]] = values[entry];
    }
    return dense;
  }

  /** The shape and the number of entries. */
  @Override
  public String toString() {
    return rows()
        + " x "
        + columns
        + (isComplex() ? " complex" : "")
        + " matrix with "
        + entries()
        + " entries";
  }

  private Scalar at(int entry) {
    if (entry < 0) return Scalar.of(0);
    return new Scalar(values[entry], imaginary == null ? 0 : imaginary[entry]);
  }

  /** The number of the entry at a place, or a negative number if there is none. */
  int find(int row, int column) {
    Objects.checkIndex(row, rows());
    Objects.checkIndex(column, columns);
    return Arrays.binarySearch(columnIndices, rowStarts[row], rowStarts[row + 1], column);
  }
}
