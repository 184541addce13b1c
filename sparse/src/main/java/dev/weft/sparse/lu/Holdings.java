package dev.weft.sparse.lu;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import java.util.ArrayList;
import java.util.List;

/** Arrays that are freed together. They are in no scope, since any call may have to make them. */
final class Holdings implements AutoCloseable {
  final Device device;
  private final List<DeviceArray<?>> arrays = new ArrayList<>();

  Holdings(Device device) {
    this.device = device;
  }

  I32Array upload(int[] values) {
    return (I32Array) adopt(I32Array.of(device, values));
  }

  F64Array upload(double[] values) {
    return (F64Array) adopt(F64Array.of(device, values));
  }

  <T> DeviceArray<T> zeros(DType<T> type, long... shape) {
    return adopt(DeviceArray.zeros(device, type, shape));
  }

  private <T> DeviceArray<T> adopt(DeviceArray<T> array) {
    try (array) {
      DeviceArray<T> share = array.share();
      arrays.add(share);
      return share;
    }
  }

  @Override
  public void close() {
    arrays.forEach(DeviceArray::close);
  }
}
