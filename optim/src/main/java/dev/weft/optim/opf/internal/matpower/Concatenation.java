package dev.weft.optim.opf.internal.matpower;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Joins what stands between square brackets into one matrix, and notes each row's line. */
final class Concatenation {
  private final Budget budget;
  private final boolean ragged;
  private final List<Matrix> parts = new ArrayList<>();
  private final List<double[]> rows = new ArrayList<>();
  private int[] lines = new int[1];
  private int firstLine;
  private int width;
  private boolean logical = true;

  /** With {@code ragged}, short rows are filled up with NaN. */
  Concatenation(Budget budget, boolean ragged) {
    this.budget = budget;
    this.ragged = ragged;
  }

  void add(Matrix part, int line) {
    if (part.size() == 0) return;
    if (parts.isEmpty()) firstLine = line;
    else if (part.rows != parts.getFirst().rows)
      throw new Refusal(parts.getFirst().shape() + " cannot stand beside " + part.shape());
    if (parts.size() == Budget.MAX_EXTENT) throw Budget.tooLarge(Budget.MAX_EXTENT + " columns");
    parts.add(part);
    logical &= part.logical;
  }

  void endRow() {
    if (parts.isEmpty()) return;
    Matrix first = parts.getFirst();
    long length = 0;
    for (Matrix part : parts) length += part.columns;
    budget.spend(first.rows, (double) length);
    if (!ragged && !rows.isEmpty() && length != width)
      throw new Refusal("This row has " + length + " columns, but the first row has " + width);
    width = Math.max(width, (int) length);
    int height = rows.size() + first.rows;
    if (height > Budget.MAX_EXTENT) throw Budget.tooLarge(Budget.MAX_EXTENT + " rows");
    if (height > lines.length) lines = Arrays.copyOf(lines, 2 * height);
    for (int row = 0; row < first.rows; row++) {
      double[] cells = new double[(int) length];
      int at = 0;
      for (Matrix part : parts) {
        for (int column = 0; column < part.columns; column++) cells[at++] = part.get(row, column);
      }
      lines[rows.size()] = first.line(row) > 0 ? first.line(row) : firstLine;
      rows.add(cells);
    }
    parts.clear();
  }

  Matrix result() {
    Matrix result = new Matrix(rows.size(), width, budget).logical(logical && width > 0);
    for (int row = 0; row < rows.size(); row++) {
      double[] cells = rows.get(row);
      for (int column = 0; column < width; column++)
        result.set(row, column, column < cells.length ? cells[column] : Double.NaN);
    }
    result.lines = lines;
    return result;
  }
}
