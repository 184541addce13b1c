package dev.weft.tensor.internal.signal;

import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.signal.PatchKernels;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Axis;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Step;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Windows;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Lays windows out as the columns of a matrix, and adds them up again. Each is the other's
 * gradient.
 */
public final class Im2col {
  private final Step[] steps;

  private Im2col(Step[] steps) {
    this.steps = steps;
  }

  public static Im2col of(long[] window, PatchSpacing options) {
    int count = window.length;
    int[] extents =
        LongStream.of(window).mapToInt(n -> Math.clamp(n, -1, Integer.MAX_VALUE)).toArray();
    Windows.require(extents);
    Step[] steps = new Step[count];
    Arrays.setAll(steps, i -> options.step(extents[i], i, count));
    return new Im2col(steps);
  }

  Step[] steps() {
    return steps;
  }

  public long[] places(long... shape) {
    int first = shape.length - steps.length;
    if (first < 0
        || LongStream.of(shape).skip(first).anyMatch(n -> n < 0 || n > Windows.MAX_EXTENT))
      throw new IllegalArgumentException(
          "The windows need %d axes of up to 2^29 elements, not %s"
              .formatted(steps.length, Arrays.toString(shape)));
    return IntStream.range(0, steps.length)
        .mapToLong(i -> steps[i].places(shape[first + i]))
        .toArray();
  }

  public Value unwrap(Value x) {
    long[] shape = x.shape();
    long windows = Extents.size(Extents.checked(places(shape)));
    long[] unwrapped =
        Extents.splice(shape, shape.length - steps.length, shape.length, elements(), windows);
    Axis[] axes = axes(shape);
    ElementType type = x.type();
    Value columns =
        Results.computed(
            x.device(),
            type,
            unwrapped,
            output ->
                x.withVector(input -> PatchKernels.unwrap(axes, input, output, type.fromLong(0))));
    Autograd.addRule(columns, rule -> rule.propagate(x, g -> wrap(g, shape)));
    return columns;
  }

  public Value wrap(Value columns, long... shape) {
    Checks.require(Domain.NUMBERS, "wrap", columns);
    long windows = Extents.size(Extents.checked(places(shape)));
    if (columns.rank() < 2 || columns.extent(-2) != elements() || columns.extent(-1) != windows)
      throw Checks.mismatch(
          "The shape %s needs matrices of %d x %d"
              .formatted(Arrays.toString(shape), elements(), windows),
          columns);
    long[] own = Arrays.copyOfRange(shape, shape.length - steps.length, shape.length);
    Axis[] axes = axes(shape);
    ElementType type = columns.type();
    Value x =
        Results.computed(
            columns.device(),
            type,
            Extents.splice(columns.shape(), columns.rank() - 2, columns.rank(), own),
            output -> columns.withVector(input -> PatchKernels.wrap(axes, input, output, type)));
    Autograd.addRule(x, rule -> rule.propagate(columns, this::unwrap));
    return x;
  }

  long elements() {
    return Arrays.stream(steps).mapToLong(Step::window).reduce(1, (a, b) -> a * b);
  }

  /** Three axes, of which the first may be of one element. */
  Axis[] axes(long[] shape) {
    Axis[] axes = new Axis[Windows.MAX_AXES];
    Arrays.fill(axes, new Axis(new Step(1, 1, 1, 0), 1, 1));
    for (int back = 1; back <= steps.length; back++) {
      Step step = steps[steps.length - back];
      long extent = shape[shape.length - back];
      axes[axes.length - back] = new Axis(step, (int) extent, (int) step.places(extent));
    }
    return axes;
  }
}
