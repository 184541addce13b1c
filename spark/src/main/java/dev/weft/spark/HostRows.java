package dev.weft.spark;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import java.lang.foreign.MemorySegment;

/** Rows of one size, end to end on the heap. It grows, so that a short partition takes little. */
final class HostRows {
  /** The most for a batch, which keeps it well within one Java array. */
  static final int MAX_BYTES = 1 << 30;

  private final int rowBytes;
  private MemorySegment bytes;
  private int count;

  HostRows(int rowBytes) {
    this.rowBytes = rowBytes;
    bytes = allocate(rowBytes);
  }

  /** Makes room for another row, which may move {@link #bytes}, and gives its index. */
  int add() {
    if ((long) count * rowBytes == bytes.byteSize()) {
      long rows = Math.min(2L * count, MAX_BYTES / rowBytes);
      bytes = allocate(rows * rowBytes).copyFrom(bytes);
    }
    return count++;
  }

  MemorySegment bytes() {
    return bytes;
  }

  int count() {
    return count;
  }

  DeviceArray<?> upload(Device device, DType<?> type, long... shape) {
    DeviceArray<?> array = DeviceArray.uninitialized(device, type, shape);
    array.copyFrom(bytes.asSlice(0, (long) count * rowBytes));
    return array;
  }

  /** An array's elements in row-major order. */
  static MemorySegment download(DeviceArray<?> array) {
    MemorySegment elements = allocate(array.length() * array.type().bytes());
    array.copyInto(elements);
    return elements;
  }

  private static MemorySegment allocate(long size) {
    long[] words = new long[Math.toIntExact(Math.ceilDiv(size, Long.BYTES))];
    return MemorySegment.ofArray(words).asSlice(0, size);
  }
}
