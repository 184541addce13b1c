package dev.weft.spark;

import dev.weft.Device;
import dev.weft.I64Array;
import dev.weft.spark.RowFormat.Batch;
import java.util.Iterator;
import java.util.stream.Stream;

/** Consecutive numbers, which the device writes out itself. */
record IndexRange(long start, long length) implements Batch<I64Array> {
  /** One of some parts of the numbers below {@code count}, whose lengths differ by at most one. */
  static IndexRange part(long count, int parts, int index) {
    long longer = count % parts;
    return new IndexRange(
        count / parts * index + Math.min(index, longer), count / parts + (index < longer ? 1 : 0));
  }

  Iterator<Batch<I64Array>> batches(int maxRows) {
    return Stream.iterate(
            0L, done -> done < length, done -> done + Math.min(maxRows, length - done))
        .<Batch<I64Array>>map(
            done -> new IndexRange(start + done, Math.min(maxRows, length - done)))
        .iterator();
  }

  @Override
  public I64Array upload(Device device) {
    I64Array indices = I64Array.uninitialized(device, length);
    device.forEach(length, i -> indices.set(i, start + i));
    return indices;
  }
}
