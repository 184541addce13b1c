package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Fn;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import java.util.function.Consumer;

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

  /** The same array, whose type is known to be this one. */
  @SuppressWarnings("unchecked") // Checked here.
  static <T> DeviceArray<T> cast(DeviceArray<?> array, DType<T> type) {
    if (!array.type().equals(type)) throw new ClassCastException(array.type() + " is not " + type);
    return (DeviceArray<T>) array;
  }

  /** A copy as a vector, whatever the array's shape and strides. */
  static <T> DeviceArray<T> flatCopy(DeviceArray<T> array) {
    return array.copy().reshape(array.length());
  }

  /** Passes on an input, or a copy of it if it overlaps the output. */
  static <T> void withApart(
      DeviceArray<T> input, DeviceArray<?> output, Consumer<DeviceArray<T>> user) {
    if (!input.overlaps(output)) {
      user.accept(input);
      return;
    }
    try (DeviceArray<T> copy = input.copy()) {
      user.accept(copy);
    }
  }

  /**
   * Throws if a kernel's test holds for any index. It waits for the device.
   *
   * @param message has {@code %d} in place of the lowest such index
   */
  static void refuseFirst(Device device, int count, Fn<Integer, Boolean> test, String message) {
    try (I32Array first = I32Array.of(device, new int[] {count})) {
      device.forEach(
          count,
          i -> {
            if (test.apply(i)) first.atomicMin(0, i);
          });
      int found = first.get(0);
      if (found < count)
        throw new IllegalArgumentException(message.replace("%d", Integer.toString(found)));
    }
  }
}
