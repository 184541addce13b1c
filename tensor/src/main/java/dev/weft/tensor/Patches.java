package dev.weft.tensor;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Lays the windows over the last one to three axes out as the columns of a matrix, and adds them up
 * again. Each of the two is the other's gradient.
 *
 * {@snippet :
 * Patches blocks = Patches.of(new long[] {8, 8}, PatchOptions.defaults().withStride(8));
 * Tensor columns = blocks.unwrap(image);      // [64, number of blocks]
 * Tensor again = blocks.wrap(columns, image.shape());
 * }
 */
@Unchecked
public final class Patches {
  private final Step[] steps;

  private record Step(int window, int stride, int dilation, int padding) {
    long places(long extent) {
      long room = extent + 2L * padding - (long) dilation * (window - 1) - 1;
      return room < 0 ? 0 : room / stride + 1;
    }
  }

  /** A step along an axis of a known length. */
  private record Axis(Step step, int extent, int places) {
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

  private Patches(Step[] steps) {
    this.steps = steps;
  }

  /** Windows of these extents. */
  public static Patches of(long[] window, PatchOptions options) {
    int count = window.length;
    int[] extents =
        LongStream.of(window).mapToInt(n -> Math.clamp(n, -1, Integer.MAX_VALUE)).toArray();
    Stencil.requireWindow(extents);
    Step[] steps = new Step[count];
    Arrays.setAll(
        steps,
        i ->
            new Step(
                extents[i],
                options.stride(i, count),
                options.dilation(i, count),
                options.padding(i, count)));
    return new Patches(steps);
  }

  /** How many windows there are along each of the last axes of a tensor of this shape. */
  public long[] places(long... shape) {
    int first = shape.length - steps.length;
    if (first < 0
        || LongStream.of(shape).skip(first).anyMatch(n -> n < 0 || n > Stencil.MAX_EXTENT))
      throw new IllegalArgumentException(
          "The windows need %d axes of up to 2^29 elements, not %s"
              .formatted(steps.length, Arrays.toString(shape)));
    return IntStream.range(0, steps.length)
        .mapToLong(i -> steps[i].places(shape[first + i]))
        .toArray();
  }

  /** The matrices {@code [batch..., elements of a window, windows]}, both in row-major order. */
  public Tensor unwrap(Tensor x) {
    long[] shape = x.shape();
    long windows = Extents.size(Extents.checked(places(shape)));
    long[] unwrapped =
        Extents.splice(shape, shape.length - steps.length, shape.length, elements(), windows);
    Axis[] axes = axes(shape);
    ScalarType type = x.type();
    Tensor columns =
        Results.computed(
            x.device(),
            type,
            unwrapped,
            output -> x.withVector(input -> launchUnwrap(axes, input, output, type.fromLong(0))));
    Gradients.addRule(columns, rule -> rule.propagate(x, g -> wrap(g, shape)));
    return columns;
  }

  /**
   * Puts the windows back, and adds the elements that meet. Places that no window covers are zero.
   *
   * @param shape of the tensor that was unwrapped, of which only the window's axes count
   */
  public Tensor wrap(Tensor columns, long... shape) {
    Takes.NUMBERS.require("wrap", columns);
    long windows = Extents.size(Extents.checked(places(shape)));
    if (columns.rank() < 2 || columns.extent(-2) != elements() || columns.extent(-1) != windows)
      throw Extents.mismatch(
          "The shape %s needs matrices of %d x %d"
              .formatted(Arrays.toString(shape), elements(), windows),
          columns);
    long[] own = Arrays.copyOfRange(shape, shape.length - steps.length, shape.length);
    Axis[] axes = axes(shape);
    ScalarType type = columns.type();
    Tensor x =
        Results.computed(
            columns.device(),
            type,
            Extents.splice(columns.shape(), columns.rank() - 2, columns.rank(), own),
            output -> columns.withVector(input -> launchWrap(axes, input, output, type)));
    Gradients.addRule(x, rule -> rule.propagate(columns, this::unwrap));
    return x;
  }

  private long elements() {
    return Arrays.stream(steps).mapToLong(Step::window).reduce(1, (a, b) -> a * b);
  }

  /** Three axes, of which the first may be of one element. */
  private Axis[] axes(long[] shape) {
    Axis[] axes = new Axis[Stencil.MAX_AXES];
    Arrays.fill(axes, new Axis(new Step(1, 1, 1, 0), 1, 1));
    for (int back = 1; back <= steps.length; back++) {
      Step step = steps[steps.length - back];
      long extent = shape[shape.length - back];
      axes[axes.length - back] = new Axis(step, (int) extent, (int) step.places(extent));
    }
    return axes;
  }

  private static void launchUnwrap(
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

  private static boolean contains(Axis axis, int position) {
    return position >= 0 && position < axis.extent;
  }

  /** Each position gathers from its windows, so that the sums have a fixed order. */
  private static void launchWrap(
      Axis[] axes, DeviceArray<Object> input, DeviceArray<Object> output, ScalarType type) {
    Axis z = axes[0];
    Axis y = axes[1];
    Axis x = axes[2];
    if (input.length() == 0) {
      output.fill(type.fromLong(0));
      return;
    }
    ScalarType working = type.widened();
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
