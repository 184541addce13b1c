package dev.weft.gnn.internal.pattern;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.BinarySearch;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Scan;
import dev.weft.parallel.Sort;
import dev.weft.parallel.SortDirection;
import dev.weft.sparse.internal.pattern.DeviceIndices;

/**
 * The units of work of a product: whole rows, and pieces of the long ones. On a GPU the longest
 * come first, so the lanes of a wave finish together and the grid has no long tail.
 *
 * @param pieces the number of segments that are part of a long row
 * @param longest the entries of each piece but the last of its row
 */
@Unchecked
public record Segments(
    DeviceArray<Segment> all, DeviceArray<LongRow> longRows, int pieces, int longest) {
  /** The entries that a group of lanes has in flight at once. */
  public static final int ROUND = 8;

  private static final int LONGEST_ON_GPU = 512;
  private static final int SHORTEST = 32;
  private static final int LONGEST_ON_CPU = 4096;

  /** A range of a row's entries. {@code piece} numbers its partial result, or is -1 if whole. */
  public record Segment(int start, int end, int row, int piece) {}

  public record LongRow(int row, int entries, int firstPiece, int endPiece) {}

  private record Counts(int segments, int pieces, int longRows) {
    Counts plus(Counts other) {
      return new Counts(
          segments + other.segments, pieces + other.pieces, longRows + other.longRows);
    }
  }

  /** It waits for the device. */
  static Segments of(I32Array rowStarts, int entries) {
    Device device = rowStarts.device();
    int rows = (int) rowStarts.length() - 1;
    int longest = longest(device, entries);
    if (!Tuning.SPMM.cooperates(device)
        && DeviceIndices.firstWhere(
                device, rows, row -> rowStarts.get(row + 1) - rowStarts.get(row) > longest)
            < 0) return ofWholeRows(rowStarts, longest);
    try (var _ = Scope.open()) {
      DType<Counts> type = DType.of(Counts.class);
      DeviceArray<Counts> before = DeviceArray.uninitialized(device, type, rows + 1L);
      Scan.exclusive(
          Input.of(
              type,
              rows + 1L,
              row -> {
                int length = rowStarts.get(Math.min(row + 1, rows)) - rowStarts.get(row);
                int parts = (length - 1) / longest + 1;
                return parts > 1 ? new Counts(parts, parts, 1) : new Counts(1, 0, 0);
              }),
          Monoid.of(type, new Counts(0, 0, 0), Counts::plus),
          before);
      Counts total = before.load(rows);
      DeviceArray<Segment> all =
          DeviceArray.uninitialized(device, DType.of(Segment.class), total.segments);
      DeviceArray<LongRow> longRows =
          DeviceArray.uninitialized(device, DType.of(LongRow.class), total.longRows);
      DeviceArray<Byte> rounds = DeviceArray.uninitialized(device, DType.I8, total.segments);
      device.forEach(
          total.segments,
          s -> {
            Counts key = new Counts(s, 0, 0);
            int row =
                (int) BinarySearch.upperBound(before, key, (a, b) -> a.segments < b.segments) - 1;
            Counts first = before.load(row);
            int part = s - first.segments;
            int length = rowStarts.get(row + 1) - rowStarts.get(row);
            int start = rowStarts.get(row) + part * longest;
            int size = Math.min(longest, length - part * longest);
            boolean whole = length <= longest;
            all.store(s, new Segment(start, start + size, row, whole ? -1 : first.pieces + part));
            rounds.store(s, (byte) ((size + ROUND - 1) / ROUND));
            if (!whole && part == 0)
              longRows.store(
                  first.longRows,
                  new LongRow(row, length, first.pieces, before.load(row + 1).pieces));
          });
      if (Tuning.SPMM.cooperates(device)) Sort.pairs(rounds, all, SortDirection.DESCENDING);
      return new Segments(all.keep(), longRows.keep(), total.pieces, longest);
    }
  }

  private static Segments ofWholeRows(I32Array rowStarts, int longest) {
    Device device = rowStarts.device();
    DeviceArray<Segment> all =
        DeviceArray.uninitialized(device, DType.of(Segment.class), rowStarts.length() - 1);
    device.forEach(
        all.length(),
        row -> all.store(row, new Segment(rowStarts.get(row), rowStarts.get(row + 1), row, -1)));
    return new Segments(
        all, DeviceArray.uninitialized(device, DType.of(LongRow.class), 0), 0, longest);
  }

  /** A small matrix cannot fill a GPU, so its time is that of its longest segment. */
  private static int longest(Device device, int entries) {
    if (!Tuning.SPMM.cooperates(device)) return LONGEST_ON_CPU;
    long groups =
        (long) device.capabilities().multiprocessors()
            * device.capabilities().threadsPerMultiprocessor()
            / ROUND;
    return Math.clamp(entries / groups / ROUND * ROUND, SHORTEST, LONGEST_ON_GPU);
  }
}
