package dev.weft.spark;

import dev.weft.DType;
import dev.weft.RecordArray;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Rows that are records. */
final class RecordRows<R extends Record> extends RowFormat<R, RecordArray<R>> {
  private static final long serialVersionUID = 1;

  private final Class<R> record;
  private final int rowBytes;

  RecordRows(Class<R> record) {
    this.record = record;
    rowBytes = DType.of(record).bytes();
  }

  @Override
  int rowBytes() {
    return rowBytes;
  }

  @Override
  @SuppressWarnings("unchecked") // It is made with R's class.
  Batch<RecordArray<R>> pack(Iterator<R> rows) {
    List<R> all = new ArrayList<>();
    rows.forEachRemaining(all::add);
    R[] values = all.toArray((R[]) Array.newInstance(record, 0));
    return device -> RecordArray.of(device, values);
  }

  @Override
  Iterator<R> download(RecordArray<R> array) {
    checkOneAxis(array);
    return Arrays.asList(array.toArray()).iterator();
  }
}
