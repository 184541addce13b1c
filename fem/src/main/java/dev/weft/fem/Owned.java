package dev.weft.fem;

import dev.weft.DeviceArray;
import java.util.ArrayList;
import java.util.List;

/** The arrays that one object keeps or frees together. */
final class Owned {
  private final List<DeviceArray<?>> arrays = new ArrayList<>();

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
