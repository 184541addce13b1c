package dev.weft.optim.opf.internal.matpower;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A part of a matrix, named as in {@code A(rows, columns)} or, counting by columns, {@code A(k)}.
 */
record Subscripts(List<Matrix> list, Budget budget) {
  /** The colon that stands for everything. */
  static final Matrix ALL = new Matrix(0);

  Subscripts {
    if (list.isEmpty() || list.size() > 2) throw new Refusal("Expected one or two subscripts");
  }

  Matrix select(Matrix from) {
    if (list.size() == 2)
      return select(from, places(0, from.rows, from.rows), places(1, from.columns, from.columns));
    Matrix index = list.getFirst();
    int[] places = places(0, from.size(), from.size());
    if (index.logical) index = Functions.find(index, budget);
    Matrix result;
    if (isAll(0)) result = new Matrix(places.length, 1, budget);
    else if (!from.isVector() || from.isScalar() || !index.isVector())
      result = new Matrix(index.rows, index.columns, budget);
    else if (from.rows == 1) result = new Matrix(1, places.length, budget);
    else result = new Matrix(places.length, 1, budget);
    Arrays.setAll(result.cells, i -> from.cells[places[i]]);
    return result.logical(from.logical);
  }

  /** Changes the target in place and gives it, or gives a new matrix if its size must change. */
  Matrix assign(Matrix target, Matrix value) {
    target.logical = value.logical && (target.logical || target.isBlank());
    if (list.size() == 1) {
      int[] places = places(0, target.size(), target.size());
      if (!value.isScalar() && value.size() != places.length) throw misfit(value, places.length, 1);
      for (int i = 0; i < places.length; i++)
        target.cells[places[i]] = value.cells[value.isScalar() ? 0 : i];
      return target;
    }
    // Where there is nothing yet, a colon takes its length from the value.
    Matrix sized = target.isBlank() ? value : target;
    int[] rows = places(0, sized.rows, Budget.MAX_EXTENT);
    int[] columns = places(1, sized.columns, Budget.MAX_EXTENT);
    int size = budget.spend(rows.length, columns.length);
    boolean fitsAsVector =
        value.isVector() && (rows.length == 1 || columns.length == 1) && value.size() == size;
    if (!value.isScalar()
        && !fitsAsVector
        && (value.rows != rows.length || value.columns != columns.length))
      throw misfit(value, rows.length, columns.length);
    int height = Math.max(target.rows, IntStream.of(rows).max().orElse(-1) + 1);
    int width = Math.max(target.columns, IntStream.of(columns).max().orElse(-1) + 1);
    if (height > target.rows || width > target.columns)
      target = target.grown(height, width, budget);
    for (int i = 0; i < size; i++)
      target.set(
          rows[i % rows.length], columns[i / rows.length], value.cells[value.isScalar() ? 0 : i]);
    return target;
  }

  /** What is left without these rows or columns. */
  Matrix delete(Matrix from) {
    if (list.size() == 1 || !(isAll(0) || isAll(1)))
      throw new Refusal("Only whole rows or columns can be deleted, as in A(3, :) = []");
    return isAll(1)
        ? select(from, others(0, from.rows), places(1, from.columns, from.columns))
        : select(from, places(0, from.rows, from.rows), others(1, from.columns));
  }

  private Matrix select(Matrix from, int[] rows, int[] columns) {
    Matrix result = new Matrix(rows.length, columns.length, budget).logical(from.logical);
    Arrays.setAll(result.cells, i -> from.get(rows[i % rows.length], columns[i / rows.length]));
    result.lines = IntStream.of(rows).map(from::line).toArray();
    return result;
  }

  private boolean isAll(int subscript) {
    return list.get(subscript) == ALL;
  }

  /** What a subscript names, from 0 and below the limit. A colon names the whole extent. */
  private int[] places(int subscript, int extent, int limit) {
    if (isAll(subscript)) return IntStream.range(0, budget.spend(extent, 1)).toArray();
    Matrix given = list.get(subscript);
    Matrix index = given.logical ? Functions.find(given, budget) : given;
    int[] places = new int[budget.spend(index.rows, index.columns)];
    for (int i = 0; i < places.length; i++) {
      double place = index.cells[i];
      if (place < 1 || place > limit || place != Math.rint(place))
        throw new Refusal("The subscript " + place + " is not a whole number from 1 to " + limit);
      places[i] = (int) place - 1;
    }
    return places;
  }

  private int[] others(int subscript, int extent) {
    BitSet others = new BitSet();
    others.set(0, budget.spend(extent, 1));
    for (int place : places(subscript, extent, extent)) others.clear(place);
    return others.stream().toArray();
  }

  private static Refusal misfit(Matrix value, int rows, int columns) {
    return new Refusal(value.shape() + " numbers do not fit into " + rows + " by " + columns);
  }
}
