package dev.weft.tensor.internal.kernels;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;

/** The kernels in which each element of a {@link Program} goes to its own index. */
@Unchecked
public final class ElementwiseKernels {
  /** Neighbouring elements for each thread of a GPU, which are 16 bytes of f32. */
  static final int NEIGHBOURS = 4;

  private ElementwiseKernels() {}

  /** Fills a vector for each of the program's results. A thread takes one index, or four. */
  public static void store(Program program, DeviceArray<?>[] outputs, boolean inFours) {
    Device device = outputs[0].device();
    long size = outputs[0].length();
    if (!inFours) {
      device.forEachLong(size, i -> store(program, outputs, i, 1));
      return;
    }
    boolean whole = size % NEIGHBOURS == 0;
    Program inRuns = whole ? program.inRuns(NEIGHBOURS) : program;
    // Without a tail a thread takes several groups, which narrow elements need to fill the bus.
    if (whole && outputs[0].type().bytes() < Float.BYTES && program.isShort())
      device.forEachLong(
          size / NEIGHBOURS, i -> store(inRuns, outputs, i * NEIGHBOURS, NEIGHBOURS));
    else
      device.forEachLong(
          Math.ceilDiv(size, NEIGHBOURS), i -> storeNeighbours(inRuns, outputs, i, size));
  }

  /** Likewise on a CPU, row by row if the program has views. */
  @SuppressWarnings("unchecked") // As in ElementType.
  public static void storeInRows(Program program, DeviceArray<?>[] outputs) {
    long size = outputs[0].length();
    long length = program.rowLength(size);
    Program inRows = suitsRows(size, length) ? program.inRows() : program;
    if (inRows == program) {
      store(program, outputs, false);
      return;
    }
    outputs[0]
        .device()
        .forEach(
            size / length,
            length,
            (row, column) -> {
              long start = row * length;
              Object[] values = inRows.inRow(start, column);
              for (int r = 0; r < outputs.length; r++)
                ((DeviceArray<Object>) outputs[r]).store(start + column, values[r]);
            });
  }

  static boolean suitsRows(long size, long length) {
    return length >= Program.MIN_ROW && Math.max(length, size / length) <= Integer.MAX_VALUE;
  }

  private static void storeNeighbours(
      Program program, DeviceArray<?>[] outputs, long group, long size) {
    long first = group * NEIGHBOURS;
    if (first + NEIGHBOURS <= size) {
      store(program, outputs, first, NEIGHBOURS);
      return;
    }
    for (long i = first; i < size; i++) {
      Kernels.unroll(1);
      store(program, outputs, i, 1);
    }
  }

  @SuppressWarnings("unchecked") // As in ElementType.
  private static void store(Program program, DeviceArray<?>[] outputs, long first, int count) {
    Object[][] values = program.at(first, count);
    for (int r = 0; r < outputs.length; r++) {
      DeviceArray<Object> output = ((DeviceArray<Object>) outputs[r]).withKnownAlignment();
      for (int k = 0; k < count; k++) output.store(first + k, values[k][r]);
    }
  }

  /** Adds each element to a vector. */
  public static void accumulate(Program program, DeviceArray<Object> total) {
    total
        .device()
        .forEachLong(
            total.length(), i -> total.store(i, total.type().add(total.load(i), program.at(i))));
  }
}
