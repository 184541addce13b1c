package dev.weft.parallel;

import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/** Lets a GPU's compiler merge accesses to neighbouring elements. */
@Unchecked
final class Alignment {
  private Alignment() {}

  /** The same array. A kernel that takes a view is specialized on the alignment of the address. */
  static <T> DeviceArray<T> reveal(DeviceArray<T> array) {
    return array.rank() == 0 ? array : array.slice(0, array.extent(0));
  }
}
