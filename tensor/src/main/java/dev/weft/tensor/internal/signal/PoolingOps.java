package dev.weft.tensor.internal.signal;

import dev.weft.DeviceArray;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Step;
import dev.weft.tensor.internal.kernels.signal.PoolingKernels;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.util.Arrays;

/** Max and average pooling, with their gradient. */
public final class PoolingOps {
  private PoolingOps() {}

  public static Value pool(Value x, long[] window, PatchSpacing spacing, boolean max) {
    if (!x.type().isFloatingPoint()) throw Checks.mismatch("Pooling takes real floats", x);
    Im2col windows = Im2col.of(window, spacing);
    for (Step step : windows.steps()) {
      if (step.padding() > step.window() / 2)
        throw new IllegalArgumentException(
            "The padding " + step.padding() + " is more than half a window of " + step.window());
      if (!max && step.dilation() != 1)
        throw new IllegalArgumentException("Average pooling takes no dilation");
    }
    long[] shape = x.shape();
    long[] places = windows.places(shape);
    if (Arrays.stream(places).anyMatch(count -> count == 0))
      throw Checks.mismatch("No window of " + Arrays.toString(window) + " fits", x);
    long[] pooled = Extents.splice(shape, shape.length - places.length, shape.length, places);
    ElementType type = x.type();
    PoolingKernels kernels = new PoolingKernels(windows.axes(shape), type, max);
    long[] noted = max && Autograd.tracks(x) ? pooled : new long[1];
    try (Value winners = Results.computed(x.device(), ElementType.I64, noted, _ -> {});
        DeviceArray<Object> notes = winners.borrow()) {
      Value y =
          Results.computed(
              x.device(), type, pooled, out -> x.withVector(in -> kernels.pool(in, out, notes)));
      Autograd.addRule(
          y,
          rule -> {
            Value saved = rule.save(winners);
            rule.propagate(
                x,
                g ->
                    Results.computed(
                        g.device(),
                        type,
                        shape,
                        out ->
                            saved.withVector(
                                won -> g.withVector(in -> kernels.spread(in, out, won)))));
          });
      return y;
    }
  }
}
