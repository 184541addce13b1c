package dev.weft.sparse.internal.pattern;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.Fn;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.BinarySearch;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Scan;
import dev.weft.parallel.Select;
import java.util.List;

/**
 * The vectors of indices that patterns are built from, on a device. Each result is in the current
 * scope.
 */
@Unchecked
public final class DeviceIndices {
  private DeviceIndices() {}

  public static I32Array generate(Device device, long count, IndexFn<Integer> element) {
    I32Array result = I32Array.uninitialized(device, count);
    device.forEach(count, i -> result.set(i, element.apply(i)));
    return result;
  }

  public static I32Array range(Device device, long count) {
    return generate(device, count, i -> (int) i);
  }

  public static I32Array take(I32Array source, I32Array indices) {
    return generate(source.device(), indices.length(), i -> source.get(indices.get(i)));
  }

  public static I32Array concatenate(List<I32Array> parts) {
    long total = parts.stream().mapToLong(I32Array::length).sum();
    I32Array result = I32Array.uninitialized(parts.getFirst().device(), Limits.checkEntries(total));
    long done = 0;
    for (I32Array part : parts) {
      result.slice(done, done + part.length()).copyFrom(part);
      done += part.length();
    }
    return result;
  }

  /**
   * Where each of some runs starts, followed by their total. It waits for the device, and refuses a
   * total that no pattern can hold.
   */
  public static I32Array starts(I32Array lengths) {
    long count = lengths.length();
    try (I64Array wide = I64Array.uninitialized(lengths.device(), count + 1)) {
      Scan.exclusive(
          Input.of(DType.I64, count + 1, i -> i < count ? lengths.get(i) : 0L),
          Monoid.sum(DType.I64),
          wide);
      Limits.checkEntries(wide.get(count));
      return generate(lengths.device(), count + 1, i -> (int) wide.get(i));
    }
  }

  /** The total that {@link #starts} ends with. It waits for the device. */
  public static int last(I32Array starts) {
    return starts.get(starts.length() - 1);
  }

  /** For each element of the runs, the run that it is in. */
  public static I32Array expand(I32Array starts, int total) {
    Device device = starts.device();
    if (Tuning.SPMV.cooperates(device))
      return generate(
          device, total, i -> (int) BinarySearch.upperBound(starts, (int) i, (a, b) -> a < b) - 1);
    // A core is better off without searches, and does not mind a long run.
    I32Array result = I32Array.uninitialized(device, total);
    device.forEach(
        starts.length(),
        run -> {
          int end = run + 1 < starts.length() ? Math.min(starts.get(run + 1), total) : total;
          for (int i = starts.get(run); i < end; i++) result.set(i, run);
        });
    return result;
  }

  /** The starts of the runs, given the run of each element in ascending order. */
  public static I32Array compress(I32Array owners, int runs) {
    return generate(
        owners.device(),
        runs + 1L,
        run -> (int) BinarySearch.lowerBound(owners, (int) run, (a, b) -> a < b));
  }

  /** The first index at which a kernel's test holds, or -1. It waits for the device. */
  public static int firstWhere(Device device, long count, IndexFn<Boolean> test) {
    // A core takes its indices in order, so looking first spares it nearly all atomics.
    Const<Boolean> looks = Const.of(!Tuning.SCAN.cooperates(device));
    try (I32Array first = I32Array.of(device, new int[] {Math.toIntExact(count)})) {
      device.forEach(
          count,
          i -> {
            if (test.apply(i) && !(looks.get() && first.getOpaque(0) < i)) first.atomicMin(0, i);
          });
      int found = first.get(0);
      return found < count ? found : -1;
    }
  }

  /**
   * Throws if a kernel's test holds for any index. It waits for the device.
   *
   * @param message has {@code %d} in place of the lowest such index
   */
  public static void refuseFirst(
      Device device, int count, Fn<Integer, Boolean> test, String message) {
    int found = firstWhere(device, count, i -> test.apply((int) i));
    if (found >= 0)
      throw new IllegalArgumentException(message.replace("%d", Integer.toString(found)));
  }

  /** The indices that pass a test, in order. It waits for the device. */
  public static I32Array where(Device device, long count, IndexFn<Boolean> test) {
    // With flags between them, all tests share the kernels of one scan.
    try (I32Array flags = generate(device, count, i -> test.apply(i) ? 1 : 0);
        I32Array chosen = I32Array.uninitialized(device, count);
        I64Array total = I64Array.uninitialized(device, 1)) {
      Select.whereIndex(
          Input.of(DType.I32, count, i -> (int) i), i -> flags.get(i) != 0, chosen, total);
      return generate(device, total.get(0), i -> chosen.get(i));
    }
  }
}
