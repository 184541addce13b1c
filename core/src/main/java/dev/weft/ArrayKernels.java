package dev.weft;

import java.util.Objects;

/** The kernels behind arrays' own methods. */
@Unchecked
final class ArrayKernels {
  private ArrayKernels() {}

  static <T> void fill(DeviceArray<T> target, T value) {
    Objects.requireNonNull(value, "value");
    target.device().forEachLong(target.length(), i -> target.store(i, value));
  }

  static <T> void copy(DeviceArray<T> source, DeviceArray<T> target) {
    target.device().forEachLong(target.length(), i -> target.store(i, source.load(i)));
  }
}
