package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import java.util.List;

/** The three arrays of a matrix on a device, as kernels see them. */
@Unchecked
record CsrArrays<T>(I32Array rowStarts, I32Array columns, DeviceArray<T> values) {
  List<DeviceArray<?>> all() {
    return List.of(rowStarts, columns, values);
  }

  /** One entry's value, in the type that a product is computed in. */
  <V> V value(DType<V> type, int entry) {
    return type.convert(values.type(), values.load(entry));
  }

  /** A row's element on the diagonal, which is zero if it is not stored. */
  double diagonal(int row) {
    int low = rowStarts.get(row);
    int high = rowStarts.get(row + 1);
    while (low < high) {
      int middle = (low + high) >>> 1;
      int column = columns.get(middle);
      if (column == row) return values.type().toDouble(values.load(middle));
      if (column < row) low = middle + 1;
      else high = middle;
    }
    return 0;
  }

  /** Whether a row's columns ascend strictly, and lie from zero up to {@code limit}. */
  boolean hasValidColumns(int row, int limit) {
    int previous = -1;
    for (int entry = rowStarts.get(row); entry < rowStarts.get(row + 1); entry++) {
      int column = columns.get(entry);
      if (column <= previous) return false;
      previous = column;
    }
    return previous < limit;
  }
}
