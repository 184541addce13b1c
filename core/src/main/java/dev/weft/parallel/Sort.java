package dev.weft.parallel;

import static dev.weft.parallel.Operands.requireSameDevice;
import static dev.weft.parallel.Operands.requireSameShape;
import static dev.weft.parallel.Operands.requireSameType;

import dev.weft.DeviceArray;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.internal.lanes.Vectors;
import dev.weft.parallel.internal.sort.ChunkedSort;
import dev.weft.parallel.internal.sort.KeyOrder;
import dev.weft.parallel.internal.sort.MergeSort;
import dev.weft.parallel.internal.sort.OnesweepSort;
import dev.weft.parallel.internal.sort.PackedSort;
import dev.weft.parallel.internal.sort.Pairs;
import dev.weft.parallel.internal.sort.QuickSort;
import dev.weft.parallel.internal.sort.Ranges;
import dev.weft.parallel.internal.sort.SegmentedSort;
import org.jspecify.annotations.Nullable;

/**
 * Stable sorts: equal keys keep their order, in either {@link SortDirection}.
 *
 * {@snippet :
 * Sort.pairs(distances, ids, SortDirection.ASCENDING);
 * }
 *
 * <p>Keys are integers or floats of any size, and keep their bits. Values may be of any type.
 * Arrays may be any views, and count as their elements in row-major order. No method waits for the
 * device. Each takes one more copy of the keys and values while it runs, and throws {@link
 * IllegalArgumentException} if the keys are records, if keys overlap their values, or if the arrays
 * differ in shape or device.
 */
public final class Sort {
  /** From this length on, a row is worth a sort by the whole device, unless there are many. */
  private static final long LONG_ROW = 1 << 16;

  private Sort() {}

  /** Sorts keys in place. */
  public static <K> void keys(DeviceArray<K> keys, SortDirection direction) {
    keys(keys, keys, direction);
  }

  /** Sorts keys into {@code sorted}, which may overlap them. */
  public static <K> void keys(DeviceArray<K> keys, DeviceArray<K> sorted, SortDirection direction) {
    requireAlike(keys, sorted);
    whole(Operands.order(keys.type(), direction), keys, null, sorted, null);
  }

  /** Sorts keys in place, and moves each value with its key. */
  public static <K, V> void pairs(
      DeviceArray<K> keys, DeviceArray<V> values, SortDirection direction) {
    pairs(keys, values, keys, values, direction);
  }

  /** Sorts keys with their values into two arrays, which may overlap the inputs. */
  public static <K, V> void pairs(
      DeviceArray<K> keys,
      DeviceArray<V> values,
      DeviceArray<K> sortedKeys,
      DeviceArray<V> sortedValues,
      SortDirection direction) {
    requireSameShape(keys, values);
    requireAlike(keys, sortedKeys);
    requireAlike(values, sortedValues);
    Operands.requireApart(keys, values);
    Operands.requireApart(sortedKeys, sortedValues);
    whole(Operands.order(keys.type(), direction), keys, values, sortedKeys, sortedValues);
  }

  /**
   * Sorts each segment of the keys in place, and leaves keys outside all segments alone.
   *
   * @param offsets i32 or i64, one more than there are segments: segment {@code s} runs from {@code
   *     offsets[s]} up to {@code offsets[s + 1]}. They are clamped to the keys. If they decrease,
   *     the contents of segments that overlap are unspecified, and no other memory is touched.
   */
  public static <K> void segmentedKeys(
      DeviceArray<K> keys, DeviceArray<?> offsets, SortDirection direction) {
    segmented(Operands.order(keys.type(), direction), keys, null, offsets);
  }

  /** Like {@link #segmentedKeys}, and moves each value with its key. */
  public static <K, V> void segmentedPairs(
      DeviceArray<K> keys, DeviceArray<V> values, DeviceArray<?> offsets, SortDirection direction) {
    requireSameShape(keys, values);
    Operands.requireApart(keys, values);
    segmented(Operands.order(keys.type(), direction), keys, values, offsets);
  }

  /** Sorts each row of the keys in place. A row runs along the last axis. */
  public static <K> void rowKeys(DeviceArray<K> keys, SortDirection direction) {
    rows(Operands.order(keys.type(), direction), keys, null);
  }

  /** Like {@link #rowKeys}, and moves each value with its key. */
  public static <K, V> void rowPairs(
      DeviceArray<K> keys, DeviceArray<V> values, SortDirection direction) {
    requireSameShape(keys, values);
    Operands.requireApart(keys, values);
    rows(Operands.order(keys.type(), direction), keys, values);
  }

  private static <B, V> void rows(
      KeyOrder<B> order, DeviceArray<?> keys, @Nullable DeviceArray<V> values) {
    if (keys.rank() == 0 || keys.length() == 0) return;
    Pairs<B, V> pairs = new Pairs<>(order.bitsOf(keys), values);
    Taped.moving("a sort", () -> rows(order, pairs), keys, values);
  }

  /** The pairs must not be empty. */
  static <B, V> void rows(KeyOrder<B> order, Pairs<B, V> pairs) {
    DeviceArray<B> keys = pairs.keys();
    long width = keys.extent(keys.rank() - 1);
    if (inVectors(order, pairs, pairs, width)) return;
    long rows = keys.length() / width;
    boolean isFew = rows < 2L * keys.device().capabilities().multiprocessors();
    boolean lanes = Tuning.SEGMENT_SORT.cooperates(keys.device());
    if (lanes && width <= MergeSort.MAX_WIDTH) {
      shortRows(order, pairs, (int) width);
    } else if (rows == 1) {
      whole(order, pairs, pairs);
    } else if (lanes && OnesweepSort.takesRows(order, rows, width)) {
      OnesweepSort.sortRows(order, pairs, width);
    } else if (width >= LONG_ROW && isFew) {
      for (long i = 0; i < keys.extent(0); i++) rows(order, pairs.row(i));
    } else {
      SegmentedSort.sort(order, pairs, Ranges.rows(rows, width));
    }
  }

  /** For a width of up to {@link MergeSort#MAX_WIDTH}. */
  static <B, V> void shortRows(KeyOrder<B> order, Pairs<B, V> pairs, int width) {
    if (width > MergeSort.MAX_RANKED && Tuning.SEGMENT_SORT.cooperates(pairs.device()))
      MergeSort.of(order, pairs.keys(), width).inPlace(pairs);
    else if (!inVectors(order, pairs, pairs, width))
      SegmentedSort.sort(order, pairs, Ranges.rows(pairs.length() / width, width));
  }

  /** Sorts rows in the vectors of a CPU, or says that none of those sorts suits them. */
  private static <B, V> boolean inVectors(
      KeyOrder<B> order, Pairs<B, V> source, Pairs<B, V> target, long width) {
    if (!Tuning.hasVectors(source.device()) || source.length() / width > Vectors.MAX_BLOCKS)
      return false;
    if (source.values() == null && order.digits() >= Integer.BYTES)
      QuickSort.sort(order, source.keys(), target.keys(), width);
    else if (width <= PackedSort.MAX_WIDTH) PackedSort.sort(order, source, target, (int) width);
    else return false;
    return true;
  }

  private static <B, V> void whole(KeyOrder<B> order, Pairs<B, V> source, Pairs<B, V> target) {
    if (source.length() == 0 || inVectors(order, source, target, source.length())) return;
    if (Tuning.RADIX_SORT.cooperates(source.device()))
      OnesweepSort.sort(order, source, target, OnesweepSort.PORTION_TILES);
    else ChunkedSort.sort(order, source, target);
  }

  @SuppressWarnings("ReferenceEquality") // A sort in place passes the same arrays twice.
  private static <B, V> void whole(
      KeyOrder<B> order,
      DeviceArray<?> keys,
      @Nullable DeviceArray<V> values,
      DeviceArray<?> sortedKeys,
      @Nullable DeviceArray<V> sortedValues) {
    Pairs<B, V> source = new Pairs<>(order.bitsOf(keys), values);
    Pairs<B, V> target = new Pairs<>(order.bitsOf(sortedKeys), sortedValues);
    boolean inOneBlock =
        keys == sortedKeys
            && values == sortedValues
            && keys.length() > 0
            && keys.length() <= MergeSort.MAX_WIDTH
            && Tuning.SEGMENT_SORT.cooperates(keys.device());
    Runnable work =
        inOneBlock
            ? () -> shortRows(order, source, (int) keys.length())
            : () -> whole(order, source, target);
    Taped.moving("a sort", work, keys, values, sortedKeys, sortedValues);
  }

  private static <B, V> void segmented(
      KeyOrder<B> order,
      DeviceArray<?> keys,
      @Nullable DeviceArray<V> values,
      DeviceArray<?> offsets) {
    requireSameDevice(keys, offsets);
    Operands.requireOffsets(offsets.type(), offsets.length());
    Pairs<B, V> pairs = new Pairs<>(order.bitsOf(keys), values);
    Taped.moving(
        "a sort",
        () -> SegmentedSort.sort(order, pairs, Ranges.between(offsets, keys.length())),
        keys,
        values);
  }

  private static void requireAlike(DeviceArray<?> input, DeviceArray<?> output) {
    requireSameType(input, output);
    requireSameShape(input, output);
  }
}
