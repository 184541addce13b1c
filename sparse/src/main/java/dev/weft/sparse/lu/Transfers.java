package dev.weft.sparse.lu;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Moves values between the caller's arrays, the device that computes, and the host. */
final class Transfers {
  private Transfers() {}

  static boolean isSingle(DType<?> type) {
    return type.bytes() == (type.isComplex() ? 8 : 4);
  }

  static Scalars download(DeviceArray<?> values) {
    boolean complex = values.type().isComplex();
    double[] parts = new double[Math.toIntExact((complex ? 2 : 1) * values.length())];
    if (isSingle(values.type())) {
      float[] floats = new float[parts.length];
      values.copyInto(MemorySegment.ofArray(floats));
      Arrays.setAll(parts, i -> floats[i]);
    } else {
      values.copyInto(MemorySegment.ofArray(parts));
    }
    return new Scalars(complex, parts);
  }

  /** A contiguous copy with a row for each vector. */
  static <T> DeviceArray<T> rows(DeviceArray<T> vectors, Device device) {
    long length = vectors.extent(vectors.rank() - 1);
    return vectors.copyTo(device).reshape(vectors.rank() == 1 ? 1 : vectors.extent(0), length);
  }

  static <T> void fillWithNaN(DeviceArray<T> x) {
    x.fill(x.type().fromParts(Double.NaN, Double.NaN));
  }
}
