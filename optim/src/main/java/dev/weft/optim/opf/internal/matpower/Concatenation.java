package dev.weft.optim.opf.internal.matpower;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Joins what stands between square brackets into one matrix, and notes each row's line. */
final class Concatenation {
  private final Budget budget;
  private final boolean ragged;
  private final List<double[]> rows = new ArrayList<>();
  private int[] lines = new int[1];
  private int width;
  private int logicalRows;

  /** With {@code ragged}, short rows are filled up with NaN. */
  Concatenation(Budget budget, boolean ragged) {
    this.budget = budget;
    this.ragged = ragged;
  }

  void addRow(double[] cells, int line) {
    if (!ragged && !rows.isEmpty() && cells.length != width)
      throw new Refusal(
          "This row has " + cells.length + " columns, but the first row has " + width);
    Budget.checkExtents(rows.size() + 1, cells.length);
    budget.spend(1, cells.length);
    width = Math.max(width, cells.length);
    if (rows.size() == lines.length) lines = Arrays.copyOf(lines, 2 * lines.length);
    lines[rows.size()] = line;
    rows.add(cells);
  }

  void addSideBySide(List<Matrix> parts, int line) {
    if (parts.isEmpty()) return;
    Matrix first = parts.getFirst();
    double length = 0;
    for (Matrix part : parts) {
      if (part.rows != first.rows)
        throw new Refusal(first.shape() + " cannot stand beside " + part.shape());
      length += part.columns;
    }
    Budget.checkExtents(first.rows, length);
    for (int row = 0; row < first.rows; row++) {
      double[] cells = new double[(int) length];
      int at = 0;
      for (Matrix part : parts) {
        for (int column = 0; column < part.columns; column++) cells[at++] = part.get(row, column);
      }
      addRow(cells, first.line(row) > 0 ? first.line(row) : line);
    }
    if (parts.stream().allMatch(part -> part.logical)) logicalRows += first.rows;
  }

  Matrix result() {
    Matrix result =
        new Matrix(rows.size(), width, budget).logical(width > 0 && logicalRows == rows.size());
    for (int row = 0; row < rows.size(); row++) {
      double[] cells = rows.get(row);
      for (int column = 0; column < width; column++)
        result.set(row, column, column < cells.length ? cells[column] : Double.NaN);
    }
    result.lines = lines;
    return result;
  }
}
