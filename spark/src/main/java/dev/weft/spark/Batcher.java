package dev.weft.spark;

import dev.weft.DeviceArray;
import dev.weft.spark.RowFormat.Batch;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;

/** Cuts a partition into batches, and reads no row before its batch is asked for. */
final class Batcher<T, A extends DeviceArray<?>> implements Iterator<Batch<A>> {
  private final Iterator<T> rows;
  private final RowFormat<T, A> format;
  private final int maxRows;
  private long taken;

  Batcher(Iterator<T> rows, RowFormat<T, A> format, int maxRows) {
    this.rows = rows;
    this.format = format;
    this.maxRows = maxRows;
  }

  @Override
  public boolean hasNext() {
    return rows.hasNext();
  }

  @Override
  public Batch<A> next() {
    if (!hasNext()) throw new NoSuchElementException();
    long end = taken + maxRows;
    return format.pack(
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return taken < end && rows.hasNext();
          }

          @Override
          public T next() {
            T row = rows.next();
            String flaw = row == null ? "is null" : format.flaw(row);
            if (flaw != null)
              throw new IllegalArgumentException(
                  "Row " + taken + " of partition " + TaskContext.getPartitionId() + " " + flaw);
            taken++;
            return row;
          }
        });
  }
}
