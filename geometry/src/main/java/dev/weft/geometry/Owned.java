package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.RecordArray;
import java.util.ArrayList;
import java.util.List;

/** The arrays of one structure, which leave a scope together and are closed together. */
final class Owned {
  private final Device device;
  private final List<DeviceArray<?>> arrays = new ArrayList<>();

  Owned(Device device) {
    this.device = device;
  }

  Device device() {
    return device;
  }

  <A extends DeviceArray<?>> A add(A array) {
    arrays.add(array);
    return array;
  }

  I32Array ints(long length) {
    return add(I32Array.uninitialized(device, length));
  }

  <R extends Record> RecordArray<R> records(Class<R> type, long length) {
    return add(RecordArray.uninitialized(device, type, length));
  }

  void keep() {
    arrays.forEach(DeviceArray::keep);
  }

  void close() {
    arrays.forEach(DeviceArray::close);
  }

  /** Refuses an input that is not a list on this device. */
  void requireList(String role, DeviceArray<?> array) {
    if (array.rank() != 1)
      throw new IllegalArgumentException("The " + role + " must have one axis, unlike " + array);
    if (!array.device().equals(device))
      throw new IllegalArgumentException(
          "The " + role + " are on " + array.device() + ", not on " + device);
  }

  static int count(String role, long count) {
    if (count < 0 || count > Links.MAX_ITEMS)
      throw new IllegalArgumentException(
          "There can be 0 to " + Links.MAX_ITEMS + " " + role + ", not " + count);
    return (int) count;
  }
}
