package dev.weft.optim.modeling;

import dev.weft.internal.lang.Transparent;
import dev.weft.optim.Solution;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;

/**
 * A vector or a table of a model's variables. They start at 0, and have no bounds. A table's index
 * runs through its rows.
 */
@Transparent
public final class Variables extends Bounded<Variables> {
  final double[] start;
  private final int model;
  private final int rows;
  private final int columns;

  Variables(int model, int first, int rows, int columns) {
    super(first, rows * columns);
    this.model = model;
    this.rows = rows;
    this.columns = columns;
    start = new double[count];
  }

  /**
   * A variable's value, for a {@link Term} of its model.
   *
   * @throws IllegalStateException anywhere else
   */
  public double get(int index) {
    return TermRun.read(model, first + Objects.checkIndex(index, count));
  }

  /** Likewise, in a table. */
  public double get(int row, int column) {
    return get(Objects.checkIndex(row, rows) * columns + Objects.checkIndex(column, columns));
  }

  /** Sets where the solver starts, by one value for all or one for each. */
  public Variables startingAt(double... values) {
    if (values.length != 1 && values.length != count)
      throw new IllegalArgumentException(
          "There are " + values.length + " starting values for " + count + " variables");
    return startingAt(index -> values[index % values.length]);
  }

  /** Sets where the solver starts, by index. */
  public Variables startingAt(IntToDoubleFunction value) {
    Arrays.setAll(start, value);
    return this;
  }

  /** Their values in a solution of their model. */
  public double[] valuesIn(Solution solution) {
    return partOf(solution.variables());
  }
}
