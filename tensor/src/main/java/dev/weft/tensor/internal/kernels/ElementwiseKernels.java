package dev.weft.tensor.internal.kernels;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import java.io.Serializable;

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

  /** Likewise on a CPU. */
  @SuppressWarnings("unchecked") // As in ElementType.
  public static void storeInRows(Program program, DeviceArray<?>[] outputs) {
    long size = outputs[0].length();
    forEach(
        outputs[0].device(),
        program,
        size,
        size,
        (start, column, values) -> {
          for (int r = 0; r < outputs.length; r++)
            ((DeviceArray<Object>) outputs[r]).store(start + column, values[r]);
        });
  }

  /** Takes the values at the index {@code start + column}. */
  interface Sink extends Serializable {
    void accept(long start, int column, Object[] values);
  }

  /**
   * Runs a program for each index. A CPU goes row by row if it has views, and no such row crosses a
   * multiple of {@code width}.
   */
  static void forEach(Device device, Program program, long size, long width, Sink sink) {
    long length = program.rowLength(width);
    boolean suitsRows =
        !Tuning.FUSION.cooperates(device)
            && length >= Program.MIN_ROW
            && Math.max(length, size / length) <= Integer.MAX_VALUE;
    Program inRows = suitsRows ? program.inRows() : program;
    if (suitsRows && (inRows != program || width < size))
      device.forEach(
          size / length,
          length,
          (row, column) -> sink.accept(row * length, column, inRows.inRow(row * length, column)));
    else device.forEachLong(size, i -> sink.accept(i, 0, program.at(i, 1)[0]));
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

  /** Adds each element to that of an array. */
  public static void accumulate(Program program, DeviceArray<Object> total) {
    long size = total.length();
    if (size == 0) return;
    IndexMap places = new IndexMap(Strided.of(total));
    long[] shape = places.layout().shape();
    DeviceArray<Object> memory = total.span();
    Const<Boolean> dense = Const.of(total.isContiguous());
    forEach(
        total.device(),
        program,
        size,
        shape.length > 1 ? shape[shape.length - 1] : size,
        (start, column, values) -> {
          long at =
              dense.get() ? start + column : places.position(start) + column * places.lastStride();
          memory.store(at, memory.type().add(memory.load(at), values[0]));
        });
  }
}
