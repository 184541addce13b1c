package dev.weft.optim.internal.model;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Fn2;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/** Small helpers for vectors. */
public final class Vectors {
  private Vectors() {}

  public static double[] filled(int length, double value) {
    double[] vector = new double[length];
    Arrays.fill(vector, value);
    return vector;
  }

  public static double[] concat(double[]... parts) {
    DoubleBuffer all = DoubleBuffer.allocate(Stream.of(parts).mapToInt(part -> part.length).sum());
    for (double[] part : parts) all.put(part);
    return all.array();
  }

  public static int[] concat(int[]... parts) {
    IntBuffer all = IntBuffer.allocate(Stream.of(parts).mapToInt(part -> part.length).sum());
    for (int[] part : parts) all.put(part);
    return all.array();
  }

  /**
   * Reduces on the device and waits. A record carries all the figures of one pass. The terms are
   * stored first, since a reduction would unroll their long code many times.
   */
  @Unchecked
  public static <R extends Record> R reduce(
      Device device, long count, DType<R> type, R identity, Fn2<R, R, R> combine, IndexFn<R> term) {
    try (DeviceArray<R> terms = DeviceArray.uninitialized(device, type, count);
        DeviceArray<R> total = DeviceArray.uninitialized(device, type, 1)) {
      device.forEach(count, i -> terms.store(i, term.apply(i)));
      Reduce.all(Input.of(terms), Monoid.of(type, identity, combine), total);
      return total.load(0);
    }
  }
}
