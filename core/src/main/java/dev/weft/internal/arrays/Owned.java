package dev.weft.internal.arrays;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.RecordArray;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The arrays of one structure, which leave a scope together and are closed together. */
public final class Owned implements AutoCloseable {
  private final Device device;
  private final boolean scoped;
  private final List<DeviceArray<?>> arrays = new ArrayList<>();

  private Owned(Device device, boolean scoped) {
    this.device = device;
    this.scoped = scoped;
  }

  /** Each array stays in the scope that it was made in. */
  public static Owned inScope(Device device) {
    return new Owned(device, true);
  }

  /** For a structure that makes arrays in later calls too, whose scopes must not close them. */
  public static Owned outsideScopes(Device device) {
    return new Owned(device, false);
  }

  /** Builds a structure in the open scope, and frees its arrays if that fails. */
  public static <T> T build(Device device, Function<Owned, T> construction) {
    Owned owned = inScope(device);
    try {
      return construction.apply(owned);
    } catch (RuntimeException e) {
      owned.close();
      throw e;
    }
  }

  public Device device() {
    return device;
  }

  /** Takes over an array, and gives the one to use from now on. */
  @SuppressWarnings("unchecked") // A share has the class of its array.
  public <A extends DeviceArray<?>> A add(A array) {
    A held = scoped ? array : (A) array.share();
    if (!scoped) array.close();
    arrays.add(held);
    return held;
  }

  public I32Array upload(int[] values) {
    return add(I32Array.of(device, values));
  }

  public F64Array upload(double[] values) {
    return add(F64Array.of(device, values));
  }

  public <T> DeviceArray<T> zeros(DType<T> type, long... shape) {
    return add(DeviceArray.zeros(device, type, shape));
  }

  /** Uninitialized. */
  public I32Array ints(long length) {
    return add(I32Array.uninitialized(device, length));
  }

  /** Uninitialized. */
  public <R extends Record> RecordArray<R> records(Class<R> type, long length) {
    return add(RecordArray.uninitialized(device, type, length));
  }

  public void keep() {
    arrays.forEach(DeviceArray::keep);
  }

  @Override
  public void close() {
    arrays.forEach(DeviceArray::close);
  }
}
