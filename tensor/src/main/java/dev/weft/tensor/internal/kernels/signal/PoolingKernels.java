package dev.weft.tensor.internal.kernels.signal;

import static dev.weft.tensor.internal.kernels.signal.PatchKernels.contains;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Axis;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Step;

/** Pools windows with a thread for each, and spreads gradients with a thread for each position. */
@Unchecked
public final class PoolingKernels {
  private final Axis z;
  private final Axis y;
  private final Axis x;
  private final ElementType type;
  private final ElementType working;
  private final Const<Boolean> max;
  private final int elements;

  public PoolingKernels(Axis[] axes, ElementType type, boolean max) {
    z = axes[0];
    y = axes[1];
    x = axes[2];
    this.type = type;
    working = type.widened();
    this.max = Const.of(max);
    elements = z.step().window() * y.step().window() * x.step().window();
  }

  /** Unless {@code winners} is empty, it gets the input's index of each greatest element. */
  public void pool(
      DeviceArray<Object> input, DeviceArray<Object> output, DeviceArray<Object> winners) {
    Const<Boolean> notes = Const.of(winners.length() > 0);
    output
        .device()
        .forEach(
            output.length() / y.places() / x.places(),
            y.places(),
            x.places(),
            (plane, down, across) -> {
              DType<Object> numbers = working.boxes();
              long item = plane / z.places();
              Object result = max.get() ? working.extreme(false) : numbers.zero();
              long winner = -1;
              for (int k = 0; k < z.step().window(); k++) {
                int layer = z.position(k, plane % z.places());
                for (int i = 0; contains(z, layer) && i < y.step().window(); i++) {
                  int row = y.position(i, down);
                  long line = ((item * z.extent() + layer) * y.extent() + row) * x.extent();
                  for (int j = 0; contains(y, row) && j < x.step().window(); j++) {
                    int column = x.position(j, across);
                    if (!contains(x, column)) continue;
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
            output.length() / y.extent() / x.extent(),
            y.extent(),
            x.extent(),
            (plane, row, column) -> {
              long item = plane / z.extent();
              int layer = plane % z.extent();
              long own = ((long) plane * y.extent() + row) * x.extent() + column;
              Object sum = working.boxes().zero();
              for (int k = first(z, layer); k < end(z, layer); k++) {
                for (int i = first(y, row); i < end(y, row); i++) {
                  long line = ((item * z.places() + k) * y.places() + i) * x.places();
                  for (int j = first(x, column); j < end(x, column); j++) {
                    if (!max.get() || (Long) winners.load(line + j) == own)
                      sum =
                          working.boxes().add(sum, working.convert(type, gradient.load(line + j)));
                  }
                }
              }
              output.store(own, finished(sum));
            });
  }

  private Object finished(Object result) {
    return type.convert(
        working, max.get() ? result : working.boxes().divide(result, working.fromLong(elements)));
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
