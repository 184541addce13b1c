package dev.weft.parallel;

import static dev.weft.parallel.Operands.requireIndices;
import static dev.weft.parallel.Operands.requireSameDevice;
import static dev.weft.parallel.Operands.requireSameShape;
import static dev.weft.parallel.Operands.requireSameType;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.Fn;
import dev.weft.Fn2;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.internal.sort.KeyOrder;
import dev.weft.parallel.internal.sort.SampledSearch;

/**
 * Finds where keys belong in a sorted array. The lower bound is the number of elements that come
 * before a key, and the upper bound counts its equals too. If the array is not sorted, the result
 * is some number from 0 to its length.
 */
@Unchecked
public final class BinarySearch {
  private BinarySearch() {}

  /**
   * Finds the lower bound of every key in an array that is in the order of {@link Sort}, without
   * waiting for the device.
   *
   * @param positions i32 or i64, in the shape of the keys, and apart from both inputs
   * @throws IllegalArgumentException if the keys are records, or the arrays do not fit together
   */
  public static <K> void lowerBounds(
      DeviceArray<K> sorted,
      DeviceArray<K> keys,
      DeviceArray<?> positions,
      SortDirection direction) {
    Taped.unseen(
        keys.device(),
        () -> bounds(Operands.order(sorted.type(), direction), sorted, keys, positions, false));
  }

  /** Like {@link #lowerBounds}, for the upper bounds. */
  public static <K> void upperBounds(
      DeviceArray<K> sorted,
      DeviceArray<K> keys,
      DeviceArray<?> positions,
      SortDirection direction) {
    Taped.unseen(
        keys.device(),
        () -> bounds(Operands.order(sorted.type(), direction), sorted, keys, positions, true));
  }

  /**
   * The lower bound of one key of any type, for use in a kernel.
   *
   * @param before whether its first argument comes strictly before its second
   */
  public static <T> long lowerBound(DeviceArray<T> sorted, T key, Fn2<T, T, Boolean> before) {
    return leadingCount(sorted, element -> before.apply(element, key));
  }

  /** Like {@link #lowerBound}, for the upper bound. */
  public static <T> long upperBound(DeviceArray<T> sorted, T key, Fn2<T, T, Boolean> before) {
    return leadingCount(sorted, element -> !before.apply(key, element));
  }

  private static <B, I> void bounds(
      KeyOrder<B> order,
      DeviceArray<?> sorted,
      DeviceArray<?> keys,
      DeviceArray<I> positions,
      boolean upper) {
    requireSameDevice(sorted, keys);
    requireSameType(sorted, keys);
    requireSameShape(keys, positions);
    Operands.requireApart(sorted, positions);
    Operands.requireApart(keys, positions);
    requireIndices("positions", positions, sorted.length());
    SampledSearch<B> search = new SampledSearch<>(order, order.bitsOf(sorted), upper);
    DeviceArray<B> keyBits = order.bitsOf(keys);
    if (SampledSearch.suits(keys.device(), keys.length())) {
      search.find(keyBits, positions);
      return;
    }
    long length = sorted.length();
    Const<Boolean> even =
        Const.of(Tuning.hasVectors(keys.device()) && length > 0 && length <= Integer.MAX_VALUE);
    keys.device()
        .forEachLong(
            keys.length(),
            i -> {
              long bound =
                  even.get()
                      ? search.inEvenSteps(order.ordinal(keyBits.load(i)))
                      : search.between(0, length, order.ordinal(keyBits.load(i)));
              positions.store(i, positions.type().fromLong(bound));
            });
  }

  /** The length of the run at the start of the array for which a test holds. */
  private static <T> long leadingCount(DeviceArray<T> sorted, Fn<T, Boolean> test) {
    long low = 0;
    long high = sorted.length();
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (test.apply(sorted.load(middle))) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
