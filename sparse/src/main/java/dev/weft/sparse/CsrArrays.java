package dev.weft.sparse;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import java.util.List;

/** The three arrays of a matrix on a device, as kernels see them. */
@Unchecked
record CsrArrays<T>(I32Array rowStarts, I32Array columns, DeviceArray<T> values)
    implements Rows<T> {
  /** A copy of any stored matrix, given where its rows start in this form. */
  static <T> CsrArrays<T> copyOf(Device device, Rows<T> matrix, int[] starts) {
    int entries = starts[starts.length - 1];
    CsrArrays<T> copy =
        new CsrArrays<>(
            I32Array.of(device, starts),
            I32Array.uninitialized(device, entries),
            DeviceArray.uninitialized(device, matrix.values().type(), entries));
    device.forEach(
        starts.length - 1L,
        row -> {
          int shift = copy.start(row) - matrix.start(row);
          for (int entry = matrix.start(row); entry < matrix.end(row); entry++) {
            copy.columns.set(entry + shift, matrix.column(entry));
            copy.values.store(entry + shift, matrix.value(row, entry));
          }
        });
    return copy;
  }

  List<DeviceArray<?>> all() {
    return List.of(rowStarts, columns, values);
  }

  @Override
  public int start(int row) {
    return rowStarts.get(row);
  }

  @Override
  public int end(int row) {
    return rowStarts.get(row + 1);
  }

  @Override
  public int column(int entry) {
    return columns.get(entry);
  }

  @Override
  public T value(int row, int entry) {
    return values.load(entry);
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
