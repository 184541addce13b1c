package dev.weft.tensor.internal.kernels.products;

import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import java.util.Arrays;

/** Copies {@code [planes, axes...]} with zeros around up to three axes, a row at a time. */
@Unchecked
public final class PaddedPlanes {
  private static final int AXES = 3;

  private record Axis(int from, int to, int padding) {
    boolean has(int at) {
      return Integer.compareUnsigned(at - padding, from) < 0;
    }

    long source(long above, int at) {
      return above * from - padding + at;
    }
  }

  private final Axis layers;
  private final Axis rows;
  private final Axis columns;
  private final int planes;

  /** Between two shapes, with these zeros before each axis. A negative number cuts its start. */
  public PaddedPlanes(long[] from, long[] to, int[] paddings) {
    Axis[] axes = new Axis[AXES];
    Arrays.fill(axes, new Axis(1, 1, 0));
    for (int i = 0; i < paddings.length; i++)
      axes[AXES - paddings.length + i] = new Axis((int) from[1 + i], (int) to[1 + i], paddings[i]);
    layers = axes[0];
    rows = axes[1];
    columns = axes[2];
    planes = (int) from[0];
  }

  /** The output has the input's type, {@linkplain ElementType#widened widened}. */
  public void store(ElementType type, DeviceArray<Object> input, DeviceArray<Object> output) {
    output
        .device()
        .forEach(
            (long) planes * layers.to,
            columns.to,
            (slice, column) -> {
              int layer = slice % layers.to;
              long source = layers.source(slice / layers.to, layer);
              long target = (long) slice * rows.to * columns.to + column;
              for (long row = 0; row < rows.to; row++)
                output.store(target + row * columns.to, output.type().zero());
              if (!layers.has(layer) || !columns.has(column)) return;
              int end = Math.min(rows.to, rows.from + rows.padding);
              for (int row = Math.max(0, rows.padding); row < end; row++) {
                Object value = input.load(columns.source(rows.source(source, row), column));
                output.store(target + (long) row * columns.to, type.widened().convert(type, value));
              }
            });
  }
}
