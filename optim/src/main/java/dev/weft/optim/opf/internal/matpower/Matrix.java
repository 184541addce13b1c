package dev.weft.optim.opf.internal.matpower;

import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Numbers, stored by columns as in MATLAB. Here places count from 0. */
final class Matrix implements Value {
  final int rows;
  final int columns;
  final double[] cells;

  /** Whether it holds truths, which as a subscript are a mask. */
  boolean logical;

  /** Whether a variable holds it. That one changes it in place, so any other needs a copy. */
  boolean held;

  /** The line on which each row was written, or 0 for a computed row. */
  int @Nullable [] lines;

  Matrix(double scalar) {
    rows = columns = 1;
    cells = new double[] {scalar};
  }

  /** Of zeros. */
  Matrix(double rows, double columns, Budget budget) {
    cells = new double[budget.spend(rows, columns)];
    this.rows = (int) rows;
    this.columns = (int) columns;
  }

  int size() {
    return cells.length;
  }

  boolean isScalar() {
    return cells.length == 1;
  }

  boolean isVector() {
    return rows == 1 || columns == 1;
  }

  /** Whether it is MATLAB's [], with neither rows nor columns. */
  boolean isBlank() {
    return rows == 0 && columns == 0;
  }

  double get(int row, int column) {
    return cells[column * rows + row];
  }

  void set(int row, int column, double value) {
    cells[column * rows + row] = value;
  }

  int line(int row) {
    return lines == null || row >= lines.length ? 0 : lines[row];
  }

  double scalar() {
    if (!isScalar()) throw new Refusal("Expected one number, but found " + shape());
    return cells[0];
  }

  String shape() {
    return rows + " by " + columns;
  }

  Matrix logical(boolean holdsTruths) {
    logical = holdsTruths;
    return this;
  }

  /** A copy, which zeros fill up to this size. */
  Matrix grown(int newRows, int newColumns, Budget budget) {
    Matrix result = new Matrix(newRows, newColumns, budget).logical(logical);
    for (int column = 0; column < columns; column++)
      System.arraycopy(cells, column * rows, result.cells, column * newRows, rows);
    result.lines = lines;
    return result;
  }

  Matrix transposed(Budget budget) {
    Matrix result = new Matrix(columns, rows, budget).logical(logical);
    for (int i = 0; i < size(); i++) result.set(i / rows, i % rows, cells[i]);
    return result;
  }

  Matrix map(DoubleUnaryOperator function, Budget budget) {
    Matrix result = new Matrix(rows, columns, budget);
    for (int i = 0; i < size(); i++) result.cells[i] = function.applyAsDouble(cells[i]);
    return result;
  }

  /** Element by element. A single row or column is repeated to fit the other matrix. */
  Matrix combine(Matrix other, DoubleBinaryOperator function, Budget budget) {
    if ((rows != other.rows && rows != 1 && other.rows != 1)
        || (columns != other.columns && columns != 1 && other.columns != 1))
      throw new Refusal("The sizes " + shape() + " and " + other.shape() + " do not fit together");
    Matrix result =
        new Matrix(rows == 1 ? other.rows : rows, columns == 1 ? other.columns : columns, budget);
    for (int column = 0; column < result.columns; column++) {
      for (int row = 0; row < result.rows; row++)
        result.set(
            row,
            column,
            function.applyAsDouble(repeated(row, column), other.repeated(row, column)));
    }
    return result;
  }

  private double repeated(int row, int column) {
    return get(rows == 1 ? 0 : row, columns == 1 ? 0 : column);
  }
}
