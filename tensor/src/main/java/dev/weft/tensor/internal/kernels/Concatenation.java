package dev.weft.tensor.internal.kernels;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;

/** Stores a few expressions side by side, each seen as a matrix with the same number of rows. */
@Unchecked
public final class Concatenation {
  /** More would compile slowly, and leave few launch arguments to each. */
  public static final int MAX_PARTS = 4;

  private record Part(Program program, long start, long width) {}

  private Concatenation() {}

  /**
   * Launches one kernel for all of them, or on a CPU one for each.
   *
   * @param widths the columns of each part
   * @param first the column of the output at which the first begins
   */
  public static void store(
      Program[] programs, long[] widths, long rows, long first, DeviceArray<Object> output) {
    long pitch = output.length() / rows;
    if (!Tuning.FUSION.cooperates(output.device())) {
      long start = first;
      for (int p = 0; p < programs.length; start += widths[p++]) {
        long[] shape = {rows, widths[p]};
        if (widths[p] > 0)
          storeInRows(programs[p], new Strided(shape, new long[] {pitch, 1}, start), output);
      }
      return;
    }
    long multiples = first | pitch;
    for (long width : widths) multiples |= width;
    boolean inRuns = multiples % ElementwiseKernels.NEIGHBOURS == 0;
    Const<Integer> run = Const.of(inRuns ? ElementwiseKernels.NEIGHBOURS : 1);
    Part[] parts = new Part[programs.length];
    long end = 0;
    for (int p = 0; p < parts.length; p++) {
      parts[p] = new Part(programs[p].inRuns(run.get()), end, widths[p] / run.get());
      end += parts[p].width;
    }
    long width = end;
    IndexMap rowOf = IndexMap.coordinate(new long[] {rows, width}, 0);
    output
        .device()
        .forEachLong(
            rows * width,
            i -> {
              int count = run.get();
              long row = rowOf.position(i);
              long column = i - row * width;
              // The mask changes nothing, but shows the compiler that stores can merge.
              long place = (row * pitch + first + column * count) & -count;
              Object[] values = new Object[count];
              for (int k = 0; k < count; k++) values[k] = output.type().zero();
              for (Part part : parts) {
                if (column < part.start || column >= part.start + part.width) continue;
                Object[][] own =
                    part.program.at((row * part.width + column - part.start) * count, count);
                for (int k = 0; k < count; k++) values[k] = own[k][0];
              }
              // Stores outside the branches let a thread take several indices at once.
              for (int k = 0; k < count; k++)
                output.withKnownAlignment().store(place + k, values[k]);
            });
  }

  private static void storeInRows(Program program, Strided part, DeviceArray<Object> output) {
    if (part.shape()[0] == 1) {
      DeviceArray<?>[] stretch = {output.slice(part.offset(), part.offset() + part.size())};
      ElementwiseKernels.storeInRows(program, stretch);
      return;
    }
    IndexMap places = new IndexMap(part);
    ElementwiseKernels.forEach(
        output.device(),
        program,
        part.size(),
        part.shape()[1],
        (start, column, values) -> output.store(places.position(start) + column, values[0]));
  }
}
