package dev.weft.tensor.internal.kernels;

import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.F64Array;
import dev.weft.Unchecked;

/** The kernels for a {@link Program} whose two results are a position and a value for it. */
public final class ScatterKernels {
  private ScatterKernels() {}

  @Unchecked
  public static void store(Program program, DeviceArray<Object> memory, long count) {
    ElementwiseKernels.forEach(
        memory.device(),
        program,
        count,
        count,
        (_, _, both) -> {
          if (holds(memory, both[0])) memory.store((Long) both[0], both[1]);
        });
  }

  @Unchecked
  public static void add(Program program, DeviceArray<Object> sums, long count) {
    if (OwnedSums.suit(sums.device())) {
      OwnedSums.add(program, sums, count);
      return;
    }
    ElementwiseKernels.forEach(
        sums.device(),
        program,
        count,
        count,
        (_, _, both) -> {
          if (!holds(sums, both[0])) return;
          if ((DeviceArray<?>) sums instanceof F64Array wide)
            wide.atomicAdd((Long) both[0], (Double) both[1]);
          else ((F32Array) (DeviceArray<?>) sums).atomicAdd((Long) both[0], (Float) both[1]);
        });
  }

  /** A position can be negative to be skipped, or anything that a kernel left after a fault. */
  private static boolean holds(DeviceArray<?> memory, Object position) {
    return (Long) position >= 0 && (Long) position < memory.length();
  }
}
