package dev.weft.sparse.internal.pattern;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.KernelAction;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.parallel.BinarySearch;
import dev.weft.parallel.Sort;
import dev.weft.parallel.SortDirection;

/**
 * Where the entries of a matrix are, in compressed sparse rows on a device. It is the one such form
 * under plain and block matrices, sparse tensors, LU's factors and the optimizer's KKT matrix. The
 * pattern of a matrix by columns is that of its transpose.
 *
 * <p>Kernels trust the arrays, and it does not own them. New arrays, temporary ones too, go to the
 * current scope. The methods that take a row or an entry are for kernels.
 *
 * @param starts where each row's entries start, followed by their number
 * @param indices the column of each entry. It may have room to spare after the last one
 */
@Unchecked
public record DevicePattern(int columns, I32Array starts, I32Array indices) {
  /** A pattern, and for each of its entries the one that it came from. */
  public record Derived(DevicePattern pattern, I32Array sources) {}

  /** A copy of a host pattern, whose arrays go to an owner. */
  public static DevicePattern upload(Owner owner, HostPattern host) {
    return new DevicePattern(host.columns(), owner.upload(host.starts), owner.upload(host.indices));
  }

  /** A copy of a host pattern. */
  public static DevicePattern upload(Device device, HostPattern host) {
    return new DevicePattern(
        host.columns(), I32Array.of(device, host.starts), I32Array.of(device, host.indices));
  }

  /**
   * An entry for each of some {@link Places} inside the matrix, in any order. Those that are equal
   * stay apart, and keep their order. It waits for the device.
   */
  public static Derived ofPlaces(
      Device device, int rows, int columns, long count, IndexFn<Long> place) {
    try (I64Array places = Places.generate(device, count, place)) {
      I32Array sources = DeviceIndices.range(device, count);
      if (DeviceIndices.firstWhere(device, count, i -> i > 0 && places.get(i - 1) > places.get(i))
          >= 0) {
        if (CountingSort.suits(device, count, Math.max(rows, columns)))
          return byCounting(rows, columns, places);
        Sort.pairs(places, sources, SortDirection.ASCENDING);
      }
      return new Derived(ofSorted(rows, columns, places), sources);
    }
  }

  /** Sorts by the columns, and then by the rows. */
  private static Derived byCounting(int rows, int columns, I64Array places) {
    Device device = places.device();
    long count = Limits.checkEntries(places.length());
    I32Array ownColumns = DeviceIndices.generate(device, count, i -> (int) places.get(i));
    I32Array order = CountingSort.of(ownColumns, columns).sources();
    CountingSort byRow =
        CountingSort.of(
            DeviceIndices.generate(
                device, count, i -> (int) (places.get(order.get(i)) >> Integer.SIZE)),
            rows);
    I32Array sources = DeviceIndices.take(order, byRow.sources());
    return new Derived(
        new DevicePattern(columns, byRow.starts(), DeviceIndices.take(ownColumns, sources)),
        sources);
  }

  /** An entry for each of some {@link Places} that are in order. */
  private static DevicePattern ofSorted(int rows, int columns, I64Array places) {
    Device device = places.device();
    DevicePattern pattern =
        new DevicePattern(
            columns,
            I32Array.uninitialized(device, rows + 1L),
            I32Array.uninitialized(device, Limits.checkEntries(places.length())));
    pattern.store(places, () -> {});
    return pattern;
  }

  public Device device() {
    return starts.device();
  }

  public int rows() {
    return (int) starts.length() - 1;
  }

  /** The entries that there is room for. */
  public int capacity() {
    return (int) indices.length();
  }

  /** The entries that there are. On the host it waits for the device. */
  public int count() {
    return starts.get(rows());
  }

  public int start(int row) {
    return starts.get(row);
  }

  public int end(int row) {
    return starts.get(row + 1);
  }

  public int length(int row) {
    return end(row) - start(row);
  }

  /** An entry's column. */
  public int index(int entry) {
    return indices.get(entry);
  }

  /** An entry's row, by a search. */
  public int rowOf(int entry) {
    return (int) BinarySearch.upperBound(starts, entry, (a, b) -> a < b) - 1;
  }

  /** An entry's place, and {@link Places#NONE} for spare room. */
  public long placeOf(int entry) {
    return entry < count() ? Places.of(rowOf(entry), index(entry)) : Places.NONE;
  }

  /** A row's first entry at or after a column, or else the row's end. Its columns must ascend. */
  public int firstFrom(int row, int column) {
    int start = start(row);
    I32Array own = indices.slice(start, end(row));
    return start + (int) BinarySearch.lowerBound(own, column, (a, b) -> a < b);
  }

  /**
   * An entry at a place, or -1. The row's columns must ascend. It searches in 32 bits, since {@link
   * #firstFrom} would cost a solve in one kernel a quarter more registers.
   */
  public int find(int row, int column) {
    int low = start(row);
    int high = end(row);
    while (low < high) {
      int middle = (low + high) >>> 1;
      int found = index(middle);
      if (found == column) return middle;
      if (found < column) low = middle + 1;
      else high = middle;
    }
    return -1;
  }

  /**
   * Checks a row of a caller's pattern, which should fill its room and have columns that ascend
   * strictly. The row after the last stands for the pattern's end.
   */
  public boolean isValidRow(int row) {
    int start = start(row);
    if (start < 0 || (row == 0 && start != 0)) return false;
    if (row == rows()) return start == capacity();
    int end = end(row);
    if (end < start || end > capacity()) return false;
    int previous = -1;
    for (int entry = start; entry < end; entry++) {
      if (index(entry) <= previous) return false;
      previous = index(entry);
    }
    return previous < columns;
  }

  /** The row of each entry. */
  public I32Array rowIndices() {
    return DeviceIndices.expand(starts, capacity());
  }

  /** The transpose, with the same room. It does not wait for the device. */
  public Derived transposed() {
    // Spare room sorts last. The sort is stable, so the rows of each column stay in order.
    I32Array keys =
        DeviceIndices.generate(device(), capacity(), i -> i < count() ? indices.get(i) : columns);
    I32Array sources;
    I32Array newStarts;
    if (CountingSort.suits(device(), capacity(), columns)) {
      CountingSort sorted = CountingSort.of(keys, columns + 1L);
      sources = sorted.sources();
      newStarts = sorted.starts().slice(0, columns + 1L);
    } else {
      sources = DeviceIndices.range(device(), capacity());
      Sort.pairs(keys, sources, SortDirection.ASCENDING);
      newStarts = DeviceIndices.compress(keys, columns);
    }
    I32Array newIndices = DeviceIndices.take(rowIndices(), sources);
    return new Derived(new DevicePattern(rows(), newStarts, newIndices), sources);
  }

  /**
   * Queues the kernel that makes it the pattern of sorted places, or of the first that fit.
   *
   * @param places at least as many as there is room for, padded with {@link Places#NONE}
   * @param alongside runs on one thread of that kernel
   */
  public void store(I64Array places, KernelAction alongside) {
    int capacity = capacity();
    device()
        .forEach(
            Math.max(capacity, rows() + 1),
            i -> {
              if (i == 0) alongside.run();
              if (i < capacity) indices.set(i, (int) places.get(i));
              if (i <= rows())
                starts.set(i, Math.min(Places.firstNotBefore(places, Places.of(i, 0)), capacity));
            });
  }

  public DevicePattern copyTo(Device target) {
    return new DevicePattern(columns, starts.copyTo(target), indices.copyTo(target));
  }

  public DevicePattern copy() {
    return new DevicePattern(columns, starts.copy(), indices.copy());
  }

  /** Views of the arrays that a user can be given. */
  public DevicePattern asReadOnly() {
    return new DevicePattern(columns, starts.asReadOnly(), indices.asReadOnly());
  }

  /** A copy on the host. It waits for the device. */
  public HostPattern download() {
    return new HostPattern(columns, starts.toArray(), indices.toArray());
  }
}
