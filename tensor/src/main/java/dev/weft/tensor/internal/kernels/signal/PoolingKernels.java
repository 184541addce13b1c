package dev.weft.tensor.internal.kernels.signal;

import static dev.weft.tensor.internal.kernels.signal.PatchKernels.contains;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Axis;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Step;
import java.io.Serializable;

/** Pools windows with a thread for each, and spreads gradients with a thread for each position. */
@Unchecked
public final class PoolingKernels {
  /** Up to this many elements, a window's form is compiled in. */
  private static final int MAX_COMPILED = 64;

  private final Along depth;
  private final Along height;
  private final Along width;
  private final ElementType type;
  private final ElementType working;
  private final Const<Boolean> max;

  /** An axis, for a kernel. What is constant in it unrolls loops and spares divisions. */
  private interface Along extends Serializable {
    Axis get();
  }

  public PoolingKernels(Axis[] axes, ElementType type, boolean max) {
    boolean compiled = elements(axes[0], axes[1], axes[2]) <= MAX_COMPILED;
    depth = along(axes[0], compiled);
    height = along(axes[1], compiled);
    width = along(axes[2], compiled);
    this.type = type;
    working = type.widened();
    this.max = Const.of(max);
  }

  private static Along along(Axis axis, boolean compiled) {
    if (axis.equals(new Axis(new Step(1, 1, 1, 0), 1, 1)))
      return () -> new Axis(new Step(1, 1, 1, 0), 1, 1);
    if (!compiled) return () -> axis;
    Const<Integer> window = Const.of(axis.step().window());
    Const<Integer> stride = Const.of(axis.step().stride());
    Const<Integer> dilation = Const.of(axis.step().dilation());
    return () ->
        new Axis(
            new Step(window.get(), stride.get(), dilation.get(), axis.step().padding()),
            axis.extent(),
            axis.places());
  }

  private static int elements(Axis z, Axis y, Axis x) {
    return z.step().window() * y.step().window() * x.step().window();
  }

  /** Unless {@code winners} is empty, it gets the input's index of each greatest element. */
  public void pool(
      DeviceArray<Object> input, DeviceArray<Object> output, DeviceArray<Object> winners) {
    Const<Boolean> notes = Const.of(winners.length() > 0);
    output
        .device()
        .forEach(
            output.length() / height.get().places() / width.get().places(),
            height.get().places(),
            width.get().places(),
            (plane, down, across) -> {
              Axis z = depth.get();
              Axis y = height.get();
              Axis x = width.get();
              DType<Object> numbers = working.boxes();
              long item = plane / z.places();
              Object result = max.get() ? working.extreme(false) : numbers.zero();
              long winner = -1;
              for (int k = 0; k < z.step().window(); k++) {
                int layer = z.position(k, plane % z.places());
                for (int i = 0; i < y.step().window(); i++) {
                  int row = y.position(i, down);
                  long line = ((item * z.extent() + layer) * y.extent() + row) * x.extent();
                  for (int j = 0; j < x.step().window(); j++) {
                    int column = x.position(j, across);
                    if (!contains(z, layer) || !contains(y, row) || !contains(x, column)) continue;
                    Object value = working.convert(type, input.load(line + column));
                    if (!max.get()) {
                      result = numbers.add(result, value);
                    } else if (winner < 0
                        || numbers.lessThan(result, value)
                        || Double.isNaN(numbers.toDouble(value))) {
                      result = value;
                      winner = line + column;
                    }
                  }
                }
              }
              long at = ((long) plane * y.places() + down) * x.places() + across;
              output.store(at, finished(result));
              if (notes.get()) winners.store(at, winner);
            });
  }

  /** Each position gathers from its windows, so that the sums have a fixed order. */
  public void spread(
      DeviceArray<Object> gradient, DeviceArray<Object> output, DeviceArray<Object> winners) {
    output
        .device()
        .forEach(
            output.length() / height.get().extent() / width.get().extent(),
            height.get().extent(),
            width.get().extent(),
            (plane, row, column) -> {
              Axis z = depth.get();
              Axis y = height.get();
              Axis x = width.get();
              long item = plane / z.extent();
              int layer = plane % z.extent();
              long own = ((long) plane * y.extent() + row) * x.extent() + column;
              Object sum = working.boxes().zero();
              for (int a = 0; a < reach(z); a++) {
                int k = first(z, layer) + a;
                for (int b = 0; b < reach(y); b++) {
                  int i = first(y, row) + b;
                  long line = ((item * z.places() + k) * y.places() + i) * x.places();
                  for (int c = 0; c < reach(x); c++) {
                    int j = first(x, column) + c;
                    if (k >= end(z, layer) || i >= end(y, row) || j >= end(x, column)) continue;
                    // Both loads are made at once.
                    Object term = working.convert(type, gradient.load(line + j));
                    boolean counts = !max.get() || (Long) winners.load(line + j) == own;
                    sum = working.boxes().add(sum, counts ? term : working.boxes().zero());
                  }
                }
              }
              output.store(own, finished(sum));
            });
  }

  private Object finished(Object result) {
    int elements = elements(depth.get(), height.get(), width.get());
    return type.convert(
        working, max.get() ? result : working.boxes().divide(result, working.fromLong(elements)));
  }

  /** The most windows that span one position. */
  private static int reach(Axis axis) {
    Step step = axis.step();
    int windows = (step.window() - 1) * step.dilation() / step.stride() + 1;
    // The least of a constant and a variable would not be constant.
    return windows <= MAX_COMPILED ? windows : Math.min(windows, axis.places());
  }

  /** The first place whose window reaches as far as a position. */
  private static int first(Axis axis, int position) {
    Step step = axis.step();
    int start = position + step.padding() - (step.window() - 1) * step.dilation();
    return Math.max(0, start + step.stride() - 1) / step.stride();
  }

  /** The first place whose window starts after a position. */
  private static int end(Axis axis, int position) {
    return Math.min(axis.places(), (position + axis.step().padding()) / axis.step().stride() + 1);
  }
}
