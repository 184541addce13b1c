package dev.weft.gnn.internal.pattern;

import dev.weft.Device;
import dev.weft.Fn;
import dev.weft.I32Array;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.gnn.internal.pattern.SharedPattern.Derived;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.BinarySearch;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.Limits;
import dev.weft.sparse.internal.pattern.Places;

/** The few ways in which all patterns are made. What they leave behind is in the current scope. */
@Unchecked
public final class Patterns {
  private Patterns() {}

  /** From places inside the matrix, in any order. Those that are equal keep their order. */
  public static Derived sorted(
      Device device, int rows, int columns, long count, IndexFn<Long> place) {
    return Derived.of(DevicePattern.ofPlaces(device, rows, columns, count, place));
  }

  public static Derived ofIndices(
      int rows, int columns, I32Array rowIndices, I32Array columnIndices) {
    return sorted(
        rowIndices.device(),
        rows,
        columns,
        rowIndices.length(),
        i -> Places.of(rowIndices.get(i), columnIndices.get(i)));
  }

  /** Like {@link #ofIndices}, for entries that have these numbers in another pattern. */
  public static Derived ofEntries(
      int rows, int columns, I32Array rowIndices, I32Array columnIndices, I32Array entries) {
    Derived sorted = ofIndices(rows, columns, rowIndices, columnIndices);
    return new Derived(sorted.pattern(), DeviceIndices.take(entries, sorted.sources()));
  }

  /** The places whose column less their row is the offset. */
  public static SharedPattern diagonal(Device device, int rows, int columns, long offset) {
    long firstRow = -Math.clamp(offset, -rows, 0);
    long firstColumn = Math.clamp(offset, 0, columns);
    int length = (int) Math.min(rows - firstRow, columns - firstColumn);
    return new SharedPattern(
        columns,
        DeviceIndices.generate(
            device, rows + 1L, row -> (int) Math.min(Math.max(row - firstRow, 0), length)),
        DeviceIndices.generate(device, length, i -> (int) (firstColumn + i)));
  }

  static Derived transposed(SharedPattern from) {
    return Derived.of(from.csr.transposed());
  }

  /** Some rows, in any order and with repeats. */
  public static Derived selectRows(SharedPattern from, I32Array rows) {
    I32Array starts =
        DeviceIndices.starts(
            DeviceIndices.generate(from.device, rows.length(), i -> from.csr.length(rows.get(i))));
    if (!Tuning.SPMM.cooperates(from.device))
      return copyRows(from, rows, starts, from.columns, column -> column);
    I32Array owners = DeviceIndices.expand(starts, DeviceIndices.last(starts));
    I32Array sources =
        DeviceIndices.generate(
            from.device,
            owners.length(),
            i ->
                from.csr.starts().get(rows.get(owners.get(i)))
                    + (int) i
                    - starts.get(owners.get(i)));
    return new Derived(
        new SharedPattern(from.columns, starts, DeviceIndices.take(from.csr.indices(), sources)),
        sources);
  }

  public static Derived selectColumns(SharedPattern from, I32Array columns) {
    return transposed(from).then(other -> selectRows(other, columns)).then(Patterns::transposed);
  }

  public static Derived select(SharedPattern from, I32Array rows, I32Array columns) {
    boolean renumbers =
        !Tuning.SPMM.cooperates(from.device)
            && DeviceIndices.firstWhere(
                    from.device,
                    Math.max(columns.length() - 1, 0),
                    i -> columns.get(i) >= columns.get(i + 1))
                < 0;
    return renumbers
        ? selectAscending(from, rows, columns)
        : selectRows(from, rows).then(part -> selectColumns(part, columns));
  }

  /** For a CPU, and columns that ascend strictly, which keep the order within a row. */
  private static Derived selectAscending(SharedPattern from, I32Array rows, I32Array columns) {
    I32Array numbers = I32Array.uninitialized(from.device, from.columns);
    numbers.fill(-1);
    from.device.forEach(columns.length(), i -> numbers.set(columns.get(i), i));
    DevicePattern csr = from.csr;
    I32Array lengths =
        DeviceIndices.generate(
            from.device,
            rows.length(),
            i -> {
              int length = 0;
              for (int entry = csr.start(rows.get(i)), end = csr.end(rows.get(i));
                  entry < end;
                  entry++) length += ~numbers.get(csr.index(entry)) >>> 31;
              return length;
            });
    return copyRows(
        from, rows, DeviceIndices.starts(lengths), (int) columns.length(), numbers::get);
  }

  /** A core copies each row, with new numbers for the columns. It drops those that get -1. */
  private static Derived copyRows(
      SharedPattern from,
      I32Array rows,
      I32Array starts,
      int columns,
      Fn<Integer, Integer> renumber) {
    DevicePattern csr = from.csr;
    I32Array indices = I32Array.uninitialized(from.device, DeviceIndices.last(starts));
    I32Array sources = I32Array.uninitialized(from.device, indices.length());
    from.device.forEach(
        rows.length(),
        i -> {
          int entry = csr.start(rows.get(i));
          // A dropped entry is written too, and then overwritten, which saves a hard branch.
          for (int place = starts.get(i), end = starts.get(i + 1); place < end; entry++) {
            int column = renumber.apply(csr.index(entry));
            indices.set(place, column);
            sources.set(place, entry);
            place += ~column >>> 31;
          }
        });
    return new Derived(new SharedPattern(columns, starts, indices), sources);
  }

  /** Some entries, which all lie in a matrix of the given shape. */
  public static Derived selectEntries(SharedPattern from, I32Array entries, int rows, int columns) {
    return ofEntries(
        rows,
        columns,
        DeviceIndices.take(from.rowIndices(), entries),
        DeviceIndices.take(from.csr.indices(), entries),
        entries);
  }

  /** Like {@link #selectEntries}, for entries that ascend and the same shape. It does not wait. */
  public static Derived keepEntries(SharedPattern from, I32Array entries) {
    I32Array starts =
        DeviceIndices.generate(
            from.device,
            from.rows + 1L,
            row ->
                (int)
                    BinarySearch.lowerBound(entries, from.csr.starts().get(row), (a, b) -> a < b));
    return new Derived(
        new SharedPattern(from.columns, starts, DeviceIndices.take(from.csr.indices(), entries)),
        entries);
  }

  /**
   * The entries of two patterns of one shape, those of the second numbered after the first's. Each
   * finds its place by a search in the other's row, or on a CPU by a merge, so nothing is sorted.
   * It does not wait.
   */
  public static Derived overlaid(SharedPattern first, SharedPattern second) {
    Device device = first.device;
    long entries = Limits.checkEntries((long) first.entries + second.entries);
    DevicePattern a = first.csr;
    DevicePattern b = second.csr;
    I32Array indices = I32Array.uninitialized(device, entries);
    I32Array sources = I32Array.uninitialized(device, entries);
    if (Tuning.SPMM.cooperates(device)) searchRows(first, second, indices, sources);
    else device.forEach(first.rows, row -> mergeRows(a, b, row, indices, sources));
    I32Array starts =
        DeviceIndices.generate(
            device, first.rows + 1L, row -> a.starts().get(row) + b.starts().get(row));
    return new Derived(new SharedPattern(first.columns, starts, indices), sources);
  }

  private static void searchRows(
      SharedPattern first, SharedPattern second, I32Array indices, I32Array sources) {
    DevicePattern a = first.csr;
    DevicePattern b = second.csr;
    I32Array rowsOfA = first.rowIndices();
    I32Array rowsOfB = second.rowIndices();
    first.device.forEach(
        indices.length(),
        source -> {
          int j = source - a.capacity();
          int column = j < 0 ? a.index(source) : b.index(j);
          int place =
              j < 0
                  ? source + b.firstFrom(rowsOfA.get(source), column)
                  : j + a.firstFrom(rowsOfB.get(j), column + 1);
          indices.set(place, column);
          sources.set(place, source);
        });
  }

  /** The choice is arithmetic, as a branch would often be mispredicted. */
  private static void mergeRows(
      DevicePattern a, DevicePattern b, int row, I32Array indices, I32Array sources) {
    int i = a.start(row);
    int j = b.start(row);
    int endOfA = a.end(row);
    int endOfB = b.end(row);
    while (i < endOfA && j < endOfB) {
      int own = a.index(i);
      int other = b.index(j);
      int takesB = (other - own) >> 31;
      indices.set(i + j, Math.min(own, other));
      sources.set(i + j, (i & ~takesB) | ((a.capacity() + j) & takesB));
      i += 1 + takesB;
      j -= takesB;
    }
    for (; i < endOfA; i++) {
      indices.set(i + j, a.index(i));
      sources.set(i + j, i);
    }
    for (; j < endOfB; j++) {
      indices.set(i + j, b.index(j));
      sources.set(i + j, a.capacity() + j);
    }
  }

  /** The first of the entries at each place. */
  static I32Array distinctEntries(SharedPattern from) {
    I32Array rows = from.rowIndices();
    I32Array columns = from.csr.indices();
    return DeviceIndices.where(
        from.device,
        from.entries,
        i -> i == 0 || columns.get(i) != columns.get(i - 1) || rows.get(i) != rows.get(i - 1));
  }

  /** For each entry, the first of another pattern's at the same place, or -1. */
  public static I32Array match(SharedPattern from, SharedPattern other) {
    I32Array rows = from.rowIndices();
    return DeviceIndices.generate(
        from.device, from.entries, i -> other.csr.find(rows.get(i), from.csr.indices().get(i)));
  }
}
