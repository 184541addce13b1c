package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import java.util.ArrayList;
import java.util.List;

/** The arrays that one object owns, to keep or free together. */
final class Buffers {
  private final Device device;
  private final List<DeviceArray<?>> arrays = new ArrayList<>();

  Buffers(Device device) {
    this.device = device;
  }

  Device device() {
    return device;
  }

  <T> DeviceArray<T> zeros(DType<T> type, long... shape) {
    return add(DeviceArray.zeros(device, type, shape));
  }

  I32Array ints(int[] values) {
    return add(I32Array.of(device, values));
  }

  <A extends DeviceArray<?>> A add(A array) {
    arrays.add(array);
    return array;
  }

  void keep() {
    arrays.forEach(DeviceArray::keep);
  }

  void close() {
    arrays.forEach(DeviceArray::close);
  }
}
