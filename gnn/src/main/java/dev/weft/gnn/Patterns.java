package dev.weft.gnn;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.gnn.Pattern.Derived;
import dev.weft.parallel.BinarySearch;
import dev.weft.parallel.Sort;
import dev.weft.parallel.SortDirection;

/** The few ways in which all patterns are made. What they leave behind is in the current scope. */
@Unchecked
final class Patterns {
  private Patterns() {}

  /** A place as one number, whose order is row-major. */
  static long place(long row, long column) {
    return row << Integer.SIZE | column;
  }

  /** From places inside the matrix, in any order. Those that are equal keep their order. */
  static Derived sorted(Device device, int rows, int columns, long count, IndexFn<Long> place) {
    I64Array places = I64Array.uninitialized(device, count);
    device.forEach(count, i -> places.set(i, place.apply(i)));
    I32Array sources = Ints.range(device, count);
    if (Operands.firstWhere(device, count, i -> i > 0 && places.get(i - 1) > places.get(i)) >= 0)
      Sort.pairs(places, sources, SortDirection.ASCENDING);
    I32Array rowStarts =
        Ints.generate(
            device,
            rows + 1L,
            row -> (int) BinarySearch.lowerBound(places, place(row, 0), (a, b) -> a < b));
    I32Array columnIndices = Ints.generate(device, count, i -> (int) places.get(i));
    places.close();
    return new Derived(new Pattern(columns, rowStarts, columnIndices), sources);
  }

  static Derived ofIndices(int rows, int columns, I32Array rowIndices, I32Array columnIndices) {
    return sorted(
        rowIndices.device(),
        rows,
        columns,
        rowIndices.length(),
        i -> place(rowIndices.get(i), columnIndices.get(i)));
  }

  /** Like {@link #ofIndices}, for entries that have these numbers in another pattern. */
  static Derived ofEntries(
      int rows, int columns, I32Array rowIndices, I32Array columnIndices, I32Array entries) {
    Derived sorted = ofIndices(rows, columns, rowIndices, columnIndices);
    return new Derived(sorted.pattern(), Ints.take(entries, sorted.sources()));
  }

  /** The places whose column less their row is the offset. */
  static Pattern diagonal(Device device, int rows, int columns, long offset) {
    long firstRow = -Math.clamp(offset, -rows, 0);
    long firstColumn = Math.clamp(offset, 0, columns);
    int length = (int) Math.min(rows - firstRow, columns - firstColumn);
    return new Pattern(
        columns,
        Ints.generate(
            device, rows + 1L, row -> (int) Math.min(Math.max(row - firstRow, 0), length)),
        Ints.generate(device, length, i -> (int) (firstColumn + i)));
  }

  /** The sort is stable, so the rows of each column stay in order. */
  static Derived transposed(Pattern from) {
    I32Array keys = from.columnIndices.copy();
    I32Array sources = Ints.range(from.device, from.entries);
    Sort.pairs(keys, sources, SortDirection.ASCENDING);
    I32Array rowIndices = Ints.take(Ints.owners(from.rowStarts, from.entries), sources);
    return new Derived(
        new Pattern(from.rows, Ints.startsOf(keys, from.columns), rowIndices), sources);
  }

  /** Some rows, in any order and with repeats. */
  static Derived selectRows(Pattern from, I32Array rows) {
    I32Array starts =
        Ints.starts(Ints.generate(from.device, rows.length(), i -> from.length(rows.get(i))));
    I32Array owners = Ints.owners(starts, Ints.last(starts));
    I32Array sources =
        Ints.generate(
            from.device,
            owners.length(),
            i -> from.rowStarts.get(rows.get(owners.get(i))) + (int) i - starts.get(owners.get(i)));
    return new Derived(
        new Pattern(from.columns, starts, Ints.take(from.columnIndices, sources)), sources);
  }

  static Derived selectColumns(Pattern from, I32Array columns) {
    return transposed(from).then(other -> selectRows(other, columns)).then(Patterns::transposed);
  }

  static Derived select(Pattern from, I32Array rows, I32Array columns) {
    return selectRows(from, rows).then(part -> selectColumns(part, columns));
  }

  /** Some entries, which all lie in a matrix of the given shape. */
  static Derived selectEntries(Pattern from, I32Array entries, int rows, int columns) {
    return ofEntries(
        rows,
        columns,
        Ints.take(from.rowIndices(), entries),
        Ints.take(from.columnIndices, entries),
        entries);
  }

  /** The first of the entries at each place. */
  static I32Array distinctEntries(Pattern from) {
    I32Array rows = from.rowIndices();
    I32Array columns = from.columnIndices;
    return Ints.where(
        from.device,
        from.entries,
        i -> i == 0 || columns.get(i) != columns.get(i - 1) || rows.get(i) != rows.get(i - 1));
  }

  /** For each entry, the first of another pattern's at the same place, or -1. */
  static I32Array match(Pattern from, Pattern other) {
    I32Array rows = from.rowIndices();
    return Ints.generate(
        from.device, from.entries, i -> other.find(rows.get(i), from.columnIndices.get(i)));
  }
}
