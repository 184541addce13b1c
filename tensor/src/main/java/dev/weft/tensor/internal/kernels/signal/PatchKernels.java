package dev.weft.tensor.internal.kernels.signal;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;

/** The kernels that lay windows out as the columns of a matrix, and add them up again. */
@Unchecked
public final class PatchKernels {
  private PatchKernels() {}

  /** How windows lie along one axis. */
  public record Step(int window, int stride, int dilation, int padding) {
    public long places(long extent) {
      long room = extent + 2L * padding - (long) dilation * (window - 1) - 1;
      return room < 0 ? 0 : room / stride + 1;
    }
  }

  /** A step along an axis of a known length. */
  public record Axis(Step step, int extent, int places) {
    /** Where an element of the window at a place lies. */
    int position(int element, int place) {
      return place * step.stride + element * step.dilation - step.padding;
    }

    /** The place whose window has this element at a position, or -1. */
    int place(int element, int position) {
      int start = position + step.padding - element * step.dilation;
      int place = start / step.stride;
      return start >= 0 && place * step.stride == start && place < places ? place : -1;
    }
  }

  public static void unwrap(
      Axis[] axes, DeviceArray<Object> input, DeviceArray<Object> output, Object zero) {
    Axis z = axes[0];
    Axis y = axes[1];
    Axis x = axes[2];
    // All that needs a division is in the first index, which a CPU's inner loops do not change.
    output
        .device()
        .forEach(
            output.length() / y.places / x.places,
            y.places,
            x.places,
            (plane, down, across) -> {
              int element = plane / z.places;
              int line = element / x.step.window;
              int sheet = line / y.step.window;
              int item = sheet / z.step.window;
              int layer = z.position(sheet - item * z.step.window, plane - element * z.places);
              int row = y.position(line - sheet * y.step.window, down);
              int column = x.position(element - line * x.step.window, across);
              boolean inside = contains(z, layer) && contains(y, row) && contains(x, column);
              long from = (((long) item * z.extent + layer) * y.extent + row) * x.extent + column;
              output.store(
                  ((long) plane * y.places + down) * x.places + across,
                  inside ? input.load(from) : zero);
            });
  }

  static boolean contains(Axis axis, int position) {
    return position >= 0 && position < axis.extent;
  }

  /** Each position gathers from its windows, so that the sums have a fixed order. */
  public static void wrap(
      Axis[] axes, DeviceArray<Object> input, DeviceArray<Object> output, ElementType type) {
    Axis z = axes[0];
    Axis y = axes[1];
    Axis x = axes[2];
    if (input.length() == 0) {
      output.fill(type.fromLong(0));
      return;
    }
    ElementType working = type.widened();
    output
        .device()
        .forEach(
            output.length() / y.extent / x.extent,
            y.extent,
            x.extent,
            (plane, row, column) -> {
              DType<Object> sums = working.boxes();
              long item = plane / z.extent;
              Object sum = sums.zero();
              for (int k = 0; k < z.step.window; k++) {
                int deep = z.place(k, plane % z.extent);
                for (int i = 0; deep >= 0 && i < y.step.window; i++) {
                  int down = y.place(i, row);
                  long line = ((item * z.step.window + k) * y.step.window + i) * x.step.window;
                  for (int j = 0; down >= 0 && j < x.step.window; j++) {
                    int across = x.place(j, column);
                    long at =
                        (((line + j) * z.places + deep) * y.places + down) * x.places + across;
                    if (across >= 0) sum = sums.add(sum, working.convert(type, input.load(at)));
                  }
                }
              }
              output.store(
                  ((long) plane * y.extent + row) * x.extent + column, type.convert(working, sum));
            });
  }
}
