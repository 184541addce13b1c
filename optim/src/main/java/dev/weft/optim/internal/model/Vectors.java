package dev.weft.optim.internal.model;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Fn2;
import dev.weft.IndexFn;
import dev.weft.Kernels;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.sparse.lu.ComputeMode;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/** Small helpers for vectors. */
public final class Vectors {
  private static final int CPU_RUN = 1024;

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

  /** The neighbouring terms of a sum that one thread takes. A GPU's threads take turns. */
  public static int run(Device device) {
    return ComputeMode.of(device, device) == ComputeMode.CPU ? CPU_RUN : 1;
  }

  public static void scale(F64Array vector, double factor) {
    vector.device().forEach(vector.length(), i -> vector.set(i, factor * vector.get(i)));
  }

  /** Waits for an array's one record. This is one copy, where {@code get} makes one a component. */
  public static <R extends Record> R read(RecordArray<R> single) {
    return single.toArray()[0];
  }

  /**
   * Queues a reduction into one record, which carries all the figures of a pass. Each term is asked
   * for once. Runs of terms are stored first, since a reduction would unroll their long code many
   * times.
   */
  @Unchecked
  public static <R extends Record> void reduce(
      RecordArray<R> total, long count, R identity, Fn2<R, R, R> combine, IndexFn<R> term) {
    Device device = total.device();
    Const<Integer> run = Const.of(run(device));
    long parts = Math.ceilDiv(count, run.get());
    try (DeviceArray<R> partial = DeviceArray.uninitialized(device, total.type(), parts)) {
      device.forEach(
          parts,
          part -> {
            int first = part * run.get();
            R sum = identity;
            for (int k = 0; k < run.get() && first + k < count; k++) {
              Kernels.unroll(1);
              sum = combine.apply(sum, term.apply(first + k));
            }
            partial.store(part, sum);
          });
      Reduce.all(Input.of(partial), Monoid.of(total.type(), identity, combine), total);
    }
  }
}
