package dev.weft.spark;

import dev.weft.DeviceArray;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Iterator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Rows that are Java arrays of one length. */
final class VectorRows<T, A extends DeviceArray<?>> extends RowFormat<T, A> {
  private static final long serialVersionUID = 1;

  private final Primitive element;
  private final Class<T> rowClass;
  private final int length;

  VectorRows(Primitive element, Class<T> rowClass, int length) {
    int most = HostRows.MAX_BYTES / element.type().bytes();
    if (length < 1 || length > most)
      throw new IllegalArgumentException(
          "A row's length must be from 1 to " + most + ", not " + length);
    this.element = element;
    this.rowClass = rowClass;
    this.length = length;
  }

  @Override
  int rowBytes() {
    return length * element.type().bytes();
  }

  @Override
  @Nullable String flaw(T row) {
    int found = Array.getLength(row);
    return found == length ? null : "has " + found + " elements, and its format " + length;
  }

  @Override
  @SuppressWarnings("unchecked") // The factories pair each primitive with its array.
  Batch<A> pack(Iterator<T> rows) {
    HostRows packed = new HostRows(rowBytes());
    while (rows.hasNext()) {
      T row = rows.next();
      long offset = (long) packed.add() * rowBytes();
      MemorySegment.copy(row, 0, packed.bytes(), element.layout(), offset, length);
    }
    return device -> (A) packed.upload(device, element.type(), packed.count(), length);
  }

  @Override
  Iterator<T> download(A array) {
    if (array.rank() != 2 || array.extent(1) != length)
      throw new IllegalArgumentException(
          "Rows of length " + length + " need a matrix of as many columns, not " + describe(array));
    MemorySegment elements = HostRows.download(array);
    return LongStream.range(0, array.extent(0)).mapToObj(i -> row(elements, i)).iterator();
  }

  private T row(MemorySegment elements, long index) {
    T row = rowClass.cast(Array.newInstance(rowClass.componentType(), length));
    MemorySegment.copy(elements, element.layout(), index * rowBytes(), row, 0, length);
    return row;
  }
}
