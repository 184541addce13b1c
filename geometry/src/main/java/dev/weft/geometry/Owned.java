package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.RecordArray;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The arrays of one structure, which leave a scope together and are closed together. */
final class Owned {
  private final Device device;
  private final List<DeviceArray<?>> arrays = new ArrayList<>();

  private Owned(Device device) {
    this.device = device;
  }

  /** Builds a structure, and frees its arrays if that fails. */
  static <T> T build(Device device, Function<Owned, T> construction) {
    Owned owned = new Owned(device);
    try {
      return construction.apply(owned);
    } catch (RuntimeException e) {
      owned.close();
      throw e;
    }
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
}
