package dev.weft.spark;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.RecordArray;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * How rows of type {@code T} lie in a device array of type {@code A}, whose first axis counts them.
 * No row may be null.
 */
public abstract class RowFormat<T, A extends DeviceArray<?>> implements Serializable {
  private static final long serialVersionUID = 1;

  RowFormat() {}

  /** An element of i32 for each row. */
  public static RowFormat<Integer, I32Array> ints() {
    return new NumberRows<>(Primitive.INT);
  }

  /** An element of i64 for each row. */
  public static RowFormat<Long, I64Array> longs() {
    return new NumberRows<>(Primitive.LONG);
  }

  /** An element of f32 for each row. */
  public static RowFormat<Float, F32Array> floats() {
    return new NumberRows<>(Primitive.FLOAT);
  }

  /** An element of f64 for each row. */
  public static RowFormat<Double, F64Array> doubles() {
    return new NumberRows<>(Primitive.DOUBLE);
  }

  /**
   * A matrix of f32, from rows that all have this length.
   *
   * @throws IllegalArgumentException unless a row takes from one element to 1 GiB
   */
  public static RowFormat<float[], F32Array> floatVectors(int length) {
    return new VectorRows<>(Primitive.FLOAT, float[].class, length);
  }

  /** Like {@link #floatVectors}, in f64. */
  public static RowFormat<double[], F64Array> doubleVectors(int length) {
    return new VectorRows<>(Primitive.DOUBLE, double[].class, length);
  }

  /**
   * A record for each row.
   *
   * @throws IllegalArgumentException unless {@link DType#of} takes the record
   */
  public static <R extends Record> RowFormat<R, RecordArray<R>> records(Class<R> record) {
    return new RecordRows<>(record);
  }

  /** Rows that are ready to go to a device. */
  interface Batch<A> {
    A upload(Device device);
  }

  /** What a row takes on the device. */
  abstract int rowBytes();

  /** The end of a sentence that says why a row does not fit, or null if it does. */
  @Nullable String flaw(T row) {
    return null;
  }

  /** Takes all of the rows. An iterator may use a row's object again for the next. */
  abstract Batch<A> pack(Iterator<T> rows);

  /** Waits for the device. The rows outlive the array. */
  abstract Iterator<T> download(A array);

  static void checkOneAxis(DeviceArray<?> array) {
    if (array.rank() != 1)
      throw new IllegalArgumentException(
          "Rows of one element need an array of one axis, not " + describe(array));
  }

  static String describe(DeviceArray<?> array) {
    return array.type() + Arrays.toString(array.shape());
  }
}
