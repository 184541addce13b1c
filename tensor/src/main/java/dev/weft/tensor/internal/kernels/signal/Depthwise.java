package dev.weft.tensor.internal.kernels.signal;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Step;
import java.util.function.IntUnaryOperator;

/**
 * The kernels of a layer in which each channel has one window of its own. An index takes a band of
 * one column, whose rows share most of what they load. All arrays are vectors of planes.
 */
@Unchecked
public record Depthwise(ElementType type, int items, int channels, Axis y, Axis x) {
  /** The most elements that a band may load, since its loops are unrolled. */
  private static final int MAX_PATCH = 160;

  private static final int INDICES_PER_MULTIPROCESSOR = 2048;

  /** An axis with the constants that a kernel is compiled for. */
  public record Axis(
      Const<Integer> window,
      Const<Integer> stride,
      Const<Integer> dilation,
      int padding,
      int extent,
      int places,
      Const<Integer> band) {
    public static Axis of(Step step, int extent) {
      int places = (int) step.places(extent);
      return new Axis(
          Const.of(step.window()),
          Const.of(step.stride()),
          Const.of(step.dilation()),
          step.padding(),
          extent,
          places,
          Const.of(extent == 1 ? 1 : step.window() > 5 ? 4 : 8));
    }

    private int reach() {
      return (window.get() - 1) * dilation.get();
    }

    /** The input's position so far into a place's window, or -1. */
    private int position(int place, int offset) {
      int position = place * stride.get() - padding + offset;
      return position < extent ? Math.max(position, -1) : -1;
    }

    /** The place whose window has a position so far before its end, or -1. */
    private int place(int position, int offset) {
      int start = position + padding - reach() + offset;
      int place = Integer.divideUnsigned(start, stride.get());
      return start >= 0 && place * stride.get() == start && place < places ? place : -1;
    }
  }

  public boolean isSmall() {
    double rows =
        y.band.get() * (double) y.stride.get() + y.window.get() * (double) y.dilation.get();
    return rows * x.window.get() <= MAX_PATCH;
  }

  public void apply(
      DeviceArray<Object> input, DeviceArray<Object> weights, DeviceArray<Object> output) {
    int band = y.band.get();
    output
        .device()
        .forEach(
            (long) items * channels,
            Math.ceilDiv(y.places, band),
            x.places,
            (plane, down, column) -> {
              int first = down * y.band.get();
              Object[] sums = sums(windows(input, plane, first, column), weights, plane, false);
              store(sums, output, plane, first, column, y.places, x.places);
            });
  }

  /** Gives the input's gradient from the result's. */
  public void ofInput(
      DeviceArray<Object> seeds, DeviceArray<Object> weights, DeviceArray<Object> output) {
    int band = y.band.get();
    output
        .device()
        .forEach(
            (long) items * channels,
            Math.ceilDiv(y.extent, band),
            x.extent,
            (plane, down, column) -> {
              int first = down * y.band.get();
              Object[][] patch =
                  patch(
                      seeds,
                      plane * y.places,
                      x.places,
                      y.band.get() + y.reach(),
                      i -> y.place(first, i),
                      j -> x.place(column, j * x.dilation.get()));
              store(
                  sums(patch, weights, plane, true),
                  output,
                  plane,
                  first,
                  column,
                  y.extent,
                  x.extent);
            });
  }

  /** Into how many parts {@link #ofWeights} should cut the bands of all items. */
  public int parts(int multiprocessors) {
    long wanted = (long) INDICES_PER_MULTIPROCESSOR * multiprocessors / channels / x.places;
    return Math.clamp(wanted, 1, items * Math.ceilDiv(y.places, y.band.get()));
  }

  /**
   * Gives {@code [channels, window, parts, columns]} in the type of the sums, which add up to the
   * weights' gradient over the last two axes.
   */
  public void ofWeights(
      DeviceArray<Object> seeds, DeviceArray<Object> input, int parts, DeviceArray<Object> output) {
    int bands = Math.ceilDiv(y.places, y.band.get());
    output
        .device()
        .forEach(
            channels,
            parts,
            x.places,
            (channel, part, column) -> {
              DeviceArray<Object> sums = Kernels.local(output.type(), taps());
              for (int each = part; each < items * bands; each += parts) {
                Kernels.unroll(1);
                int plane = each / bands * channels + channel;
                addToWeights(sums, seeds, input, plane, each % bands * y.band.get(), column);
              }
              for (int tap = 0; tap < taps(); tap++) {
                Kernels.unroll();
                long row = ((long) channel * taps() + tap) * parts + part;
                output.store(row * x.places + column, sums.load(tap));
              }
            });
  }

  private void addToWeights(
      DeviceArray<Object> sums,
      DeviceArray<Object> seeds,
      DeviceArray<Object> input,
      int plane,
      int first,
      int column) {
    Object[][] patch = windows(input, plane, first, column);
    for (int row = 0; row < y.band.get(); row++) {
      Kernels.unroll();
      Object seed =
          read(
              seeds, plane * y.places, x.places, first + row < y.places ? first + row : -1, column);
      for (int tap = 0; tap < taps(); tap++) {
        Kernels.unroll();
        sums.store(tap, chained(seed, at(patch, row * y.stride.get(), tap), sums.load(tap)));
      }
    }
  }

  /** A gradient meets the weights in reverse. */
  private Object[] sums(Object[][] patch, DeviceArray<Object> weights, int plane, boolean back) {
    Object[] sums = new Object[y.band.get()];
    for (int tap = 0; tap < taps(); tap++) {
      Kernels.unroll();
      Object weight = read(weights, plane % channels, taps(), 0, back ? taps() - 1 - tap : tap);
      for (int row = 0; row < sums.length; row++) {
        Kernels.unroll();
        Object sum = tap == 0 ? working().zero() : sums[row];
        sums[row] =
            back
                ? chained(at(patch, row, tap), weight, sum)
                : working().multiplyAdd(at(patch, row * y.stride.get(), tap), weight, sum);
      }
    }
    return sums;
  }

  /** A zero gradient hides a factor that is not finite. */
  private Object chained(Object seed, Object factor, Object sum) {
    return working().isZero(seed) ? sum : working().multiplyAdd(seed, factor, sum);
  }

  private Object[][] windows(DeviceArray<Object> input, int plane, int first, int column) {
    return patch(
        input,
        plane * y.extent,
        x.extent,
        (y.band.get() - 1) * y.stride.get() + y.reach() + 1,
        i -> y.position(first, i),
        j -> x.position(column, j * x.dilation.get()));
  }

  private Object[][] patch(
      DeviceArray<Object> array,
      int top,
      int width,
      int count,
      IntUnaryOperator rows,
      IntUnaryOperator columns) {
    Object[][] patch = new Object[count][x.window.get()];
    for (int i = 0; i < count; i++) {
      Kernels.unroll();
      for (int j = 0; j < x.window.get(); j++) {
        Kernels.unroll();
        patch[i][j] = read(array, top, width, rows.applyAsInt(i), columns.applyAsInt(j));
      }
    }
    return patch;
  }

  private Object at(Object[][] patch, int top, int tap) {
    return patch[top + tap / x.window.get() * y.dilation.get()][tap % x.window.get()];
  }

  /** Zero if the row or the column is -1. Clamping in place of a branch lets loads overlap. */
  private Object read(DeviceArray<Object> array, int top, int width, int row, int column) {
    int index = (top + Math.max(row, 0)) * width + Math.max(column, 0);
    Object value = type.widened().convert(type, array.load(Integer.toUnsignedLong(index)));
    return (row | column) < 0 ? working().zero() : value;
  }

  private void store(
      Object[] sums,
      DeviceArray<Object> output,
      int plane,
      int first,
      int column,
      int height,
      int width) {
    for (int row = 0; row < sums.length; row++) {
      Kernels.unroll();
      int index = (plane * height + first + row) * width + column;
      if (first + row < height) output.store(index, type.convert(type.widened(), sums[row]));
    }
  }

  private int taps() {
    return y.window.get() * x.window.get();
  }

  private DType<Object> working() {
    return type.widened().boxes();
  }
}
