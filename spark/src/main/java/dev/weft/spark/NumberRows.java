package dev.weft.spark;

import dev.weft.DeviceArray;
import java.lang.foreign.MemorySegment;
import java.util.Iterator;
import java.util.stream.LongStream;

/** Rows that are single numbers. */
@SuppressWarnings("unchecked") // The factories pair each primitive with its box and its array.
final class NumberRows<T extends Number, A extends DeviceArray<T>> extends RowFormat<T, A> {
  private static final long serialVersionUID = 1;

  private final Primitive element;

  NumberRows(Primitive element) {
    this.element = element;
  }

  @Override
  int rowBytes() {
    return element.type().bytes();
  }

  @Override
  Batch<A> pack(Iterator<T> rows) {
    HostRows packed = new HostRows(rowBytes());
    while (rows.hasNext()) {
      int index = packed.add();
      element.set(packed.bytes(), index, rows.next());
    }
    return device -> (A) packed.upload(device, element.type(), packed.count());
  }

  @Override
  Iterator<T> download(A array) {
    checkOneAxis(array);
    MemorySegment elements = HostRows.download(array);
    return LongStream.range(0, array.length())
        .mapToObj(i -> (T) element.get(elements, i))
        .iterator();
  }
}
