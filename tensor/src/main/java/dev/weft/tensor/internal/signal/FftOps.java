package dev.weft.tensor.internal.signal;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.IndexFn;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Subscript;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.vendor.FftRoutine;
import dev.weft.tensor.internal.vendor.Transform;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Brings the axes, types and scale of a Fourier transform to what the libraries take. */
public final class FftOps {
  private FftOps() {}

  public static Value forward(Value x, int... axes) {
    return overAxes(x, axes, (moved, count) -> complex(moved, count, Transform.Kind.FORWARD));
  }

  public static Value inverse(Value x, int... axes) {
    return overAxes(
        x,
        axes,
        (moved, count) ->
            complex(scaled(moved, moved.shape(), count), count, Transform.Kind.INVERSE));
  }

  public static Value forwardReal(Value x, int... axes) {
    Checks.require(Domain.REALS, "A real transform", x);
    return overAxes(
        x,
        axes,
        (moved, count) ->
            moved.extent(-1) == 1
                ? complex(moved, count, Transform.Kind.FORWARD)
                : run(Transform.Kind.FROM_REAL, moved.as(precision(x)), moved.shape(), count));
  }

  public static Value inverseReal(Value x, long length, int... axes) {
    if (length < 1) throw new IllegalArgumentException("The length " + length + " is not positive");
    return overAxes(
        x,
        axes,
        (moved, count) -> {
          long[] shape = Extents.with(moved.shape(), moved.rank() - 1, length);
          Value half = scaled(ShapeOps.resize(moved, -1, length / 2 + 1), shape, count);
          return length == 1
              ? complex(half, count, Transform.Kind.INVERSE).real()
              : run(Transform.Kind.TO_REAL, half, shape, count);
        });
  }

  public static Value shift(Value x, int... axes) {
    return rolled(x, axes, 1);
  }

  public static Value inverseShift(Value x, int... axes) {
    return rolled(x, axes, -1);
  }

  public static Value frequencies(Device device, long length, double spacing) {
    IndexFn<Double> frequency =
        i -> (double) (2 * i < length ? i : i - length) / ((double) length * spacing);
    return UserFunctions.generate(device, DType.F64, frequency, length);
  }

  private static Value rolled(Value x, int[] axes, int sign) {
    return Results.scoped(
        () -> {
          Value result = x.copy();
          for (int axis : Checks.axes(x, axes))
            result = ShapeOps.roll(result, sign * (x.extent(axis) / 2), axis);
          return result;
        });
  }

  /** Moves the axes last, transforms that many of the last, and moves them back. */
  private static Value overAxes(Value x, int[] given, BiFunction<Value, Integer, Value> transform) {
    int[] axes = Checks.axes(x, given.length == 0 ? new int[] {-1} : given);
    if (axes.length > Transform.MAX_AXES)
      throw new IllegalArgumentException("A transform has up to 3 axes, not " + axes.length);
    Checks.requireElements(x, axes);
    int[] order =
        IntStream.concat(IntStream.of(Extents.others(x.rank(), axes)), IntStream.of(axes))
            .toArray();
    int[] back = new int[order.length];
    for (int i = 0; i < order.length; i++) back[order[i]] = i;
    if (Arrays.equals(order, IntStream.range(0, x.rank()).toArray()))
      return Results.scoped(() -> transform.apply(x, axes.length));
    return Results.scoped(() -> transform.apply(x.transpose(order), axes.length).transpose(back));
  }

  /** An inverse scales its spectrum first, since the unscaled signal could overflow. */
  private static Value scaled(Value spectrum, long[] signal, int count) {
    Value z = spectrum.as(precision(spectrum).complex());
    long points = points(signal, count);
    return z.real().divide(points).apply(BinaryOp.COMPLEX, z.imaginary().divide(points));
  }

  private static Value complex(Value x, int count, Transform.Kind kind) {
    ElementType type = precision(x).complex();
    return points(x.shape(), count) == 1 ? x.cast(type) : run(kind, x.as(type), x.shape(), count);
  }

  /** Every transform. The last {@code count} axes of the signal's shape are transformed. */
  private static Value run(Transform.Kind kind, Value input, long[] signal, int count) {
    return Autograd.withRule(
        "a Fourier transform",
        List.of(input),
        () -> unscaled(kind, input, signal, count),
        (rule, _) -> rule.propagate(input, g -> adjoint(kind, g, signal, count)));
  }

  /** That of a transform is the opposite one, as neither is scaled. */
  private static Value adjoint(Transform.Kind kind, Value g, long[] signal, int count) {
    long length = signal[signal.length - 1];
    return switch (kind) {
      case FORWARD -> unscaled(Transform.Kind.INVERSE, g, signal, count);
      case INVERSE -> unscaled(Transform.Kind.FORWARD, g, signal, count);
      case FROM_REAL -> unscaled(Transform.Kind.TO_REAL, mirrored(g, length, 0.5), signal, count);
      case TO_REAL -> mirrored(unscaled(Transform.Kind.FROM_REAL, g, signal, count), length, 2);
    };
  }

  /** Scales the places of half a spectrum that also stand for their mirror images. */
  private static Value mirrored(Value half, long length, double factor) {
    Value place = CreationOps.range(half.device(), half.extent(-1));
    Value twice = place.greater(0).and(place.multiply(2).less(length));
    return ElementwiseOps.where(twice, half.multiply(factor), half);
  }

  private static Value unscaled(Transform.Kind kind, Value given, long[] signal, int count) {
    int first = signal.length - count;
    int last = signal.length - 1;
    Value input = kind == Transform.Kind.TO_REAL ? symmetric(given, count, signal[last]) : given;
    List<Long> extents =
        LongStream.of(signal).skip(first).filter(extent -> extent > 1).boxed().toList();
    ElementType real = input.type().real();
    Transform transform = new Transform(kind, real, Extents.size(signal, 0, first), extents);
    return Results.computed(
        input.device(),
        kind == Transform.Kind.TO_REAL ? real : real.complex(),
        kind == Transform.Kind.FROM_REAL
            ? Extents.with(signal, last, signal[last] / 2 + 1)
            : signal,
        output ->
            input.withVector(
                vector ->
                    input.device().run(FftRoutine.INSTANCE, transform.words(), vector, output)));
  }

  /**
   * A copy for the transform to overwrite. The planes that are their own mirror images are made so,
   * since the vendors leave the result undefined otherwise.
   */
  private static Value symmetric(Value half, int count, long length) {
    Value copy = half.copy().eval();
    Subscript planes = length % 2 == 0 ? Subscript.ALL.withStep(length / 2) : Subscript.to(1);
    Value own = half.get(Subscript.ELLIPSIS, planes);
    Value mirrored = own;
    for (int axis = half.rank() - count; axis < half.rank() - 1; axis++)
      mirrored = ShapeOps.roll(ShapeOps.flip(mirrored, axis), 1, axis);
    copy.set(own.add(mirrored.conjugate()).multiply(0.5), Subscript.ELLIPSIS, planes);
    return copy;
  }

  private static long points(long[] shape, int count) {
    return Extents.size(shape, shape.length - count, shape.length);
  }

  private static ElementType precision(Value x) {
    return x.type().fractional().widened().real();
  }
}
