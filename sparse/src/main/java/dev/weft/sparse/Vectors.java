package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Fn;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import java.util.OptionalInt;

/** The checks that stand between a caller's arrays and unchecked kernels. */
@Unchecked
final class Vectors {
  private Vectors() {}

  static void check(String name, DeviceArray<?> array, Device device, DType<?> type, long length) {
    if (!array.device().equals(device))
      throw new IllegalArgumentException(
          name + " is on " + array.device() + ", but the matrix is on " + device);
    if (!array.type().equals(type))
      throw new IllegalArgumentException(
          name + " holds " + array.type() + ", but the matrix needs " + type);
    if (array.length() != length)
      throw new IllegalArgumentException(
          name + " has " + array.length() + " elements, but the matrix needs " + length);
  }

  /** Whether the ranges of memory that two arrays span have a byte in common. */
  static boolean mayOverlap(DeviceArray<?> a, DeviceArray<?> b) {
    return a.length() > 0 && b.length() > 0 && lowest(a) <= highest(b) && lowest(b) <= highest(a);
  }

  /** The lowest index for which a kernel's test holds. It waits for the device. */
  static OptionalInt findFirst(Device device, int count, Fn<Integer, Boolean> test) {
    try (I32Array first = I32Array.of(device, new int[] {count})) {
      device.forEach(
          count,
          i -> {
            if (test.apply(i)) first.atomicMin(0, i);
          });
      int found = first.get(0);
      return found < count ? OptionalInt.of(found) : OptionalInt.empty();
    }
  }

  private static long lowest(DeviceArray<?> array) {
    long offset = 0;
    for (int axis = 0; axis < array.rank(); axis++) offset += Math.min(0, span(array, axis));
    return array.address() + offset;
  }

  private static long highest(DeviceArray<?> array) {
    long offset = array.type().bytes() - 1L;
    for (int axis = 0; axis < array.rank(); axis++) offset += Math.max(0, span(array, axis));
    return array.address() + offset;
  }

  private static long span(DeviceArray<?> array, int axis) {
    return (array.extent(axis) - 1) * array.stride(axis) * array.type().bytes();
  }
}
