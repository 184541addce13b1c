package dev.weft.tensor.internal.signal;

import dev.weft.Complex128;
import dev.weft.Complex64;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Fn;
import dev.weft.IndexFn;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.fft.AxisTransform;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.schedule.Operation;
import dev.weft.tensor.internal.vendor.FftRoutine;
import dev.weft.tensor.internal.vendor.Transform;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Brings the axes, types and scale of a Fourier transform to what the libraries take. */
public final class FftOps {
  /** The axes from the first to before the end. For the libraries, no others follow them. */
  private record Axes(int first, int end) {
    int last() {
      return end - 1;
    }

    long points(long[] shape) {
      return Extents.size(shape, first, end);
    }
  }

  private FftOps() {}

  public static Value forward(Value x, int... axes) {
    return overAxes(x, axes, 0, (moved, own) -> complex(moved, own, Transform.Kind.FORWARD));
  }

  public static Value inverse(Value x, int... axes) {
    return overAxes(x, axes, 0, (moved, own) -> complex(moved, own, Transform.Kind.INVERSE));
  }

  public static Value forwardReal(Value x, int... axes) {
    Checks.require(Domain.REALS, "A real transform", x);
    return overAxes(
        x,
        axes,
        0,
        (moved, own) ->
            moved.extent(own.last()) == 1
                ? complex(moved, own, Transform.Kind.FORWARD)
                : run(Transform.Kind.FROM_REAL, moved, precision(x), moved.shape(), own));
  }

  public static Value inverseReal(Value x, long length, int... axes) {
    if (length < 1) throw new IllegalArgumentException("The length " + length + " is not positive");
    ElementType type = precision(x).complex();
    return overAxes(
        x,
        axes,
        length,
        (moved, own) -> {
          int last = own.last();
          long[] shape = Extents.with(moved.shape(), last, length);
          Value half = moved.as(type);
          if (half.extent(last) != length / 2 + 1)
            half = ShapeOps.resize(half, last, length / 2 + 1);
          return length == 1
              ? complex(half, own, Transform.Kind.INVERSE).real()
              : run(Transform.Kind.TO_REAL, half, type, shape, own);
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

  /**
   * Moves the axes last unless the device takes them where they are, transforms them, and moves
   * them back.
   *
   * @param length of the signal along the last of them, or 0 if it is that of {@code x}
   */
  private static Value overAxes(
      Value x, int[] given, long length, BiFunction<Value, Axes, Value> transform) {
    int[] axes = Checks.axes(x, given.length == 0 ? new int[] {-1} : given);
    if (axes.length > Transform.MAX_AXES)
      throw new IllegalArgumentException("A transform has up to 3 axes, not " + axes.length);
    Checks.requireElements(x, axes);
    Axes own = new Axes(axes[0], axes[0] + axes.length);
    if (Arrays.equals(axes, IntStream.range(own.first, own.end).toArray())) {
      long[] signal = length == 0 ? x.shape() : Extents.with(x.shape(), own.last(), length);
      if (own.end == x.rank()
          || (Extents.size(signal, own.end, x.rank()) >= AxisTransform.FEW_LINES
              && inVectors(x, signal, own))) return Results.scoped(() -> transform.apply(x, own));
    }
    int[] order =
        IntStream.concat(IntStream.of(Extents.others(x.rank(), axes)), IntStream.of(axes))
            .toArray();
    int[] back = new int[order.length];
    for (int i = 0; i < order.length; i++) back[order[i]] = i;
    Axes moved = new Axes(x.rank() - axes.length, x.rank());
    return Results.scoped(() -> transform.apply(x.transpose(order), moved).transpose(back));
  }

  private static boolean inVectors(Value x, long[] signal, Axes axes) {
    return VectorFft.suits(x.device(), signal, axes.first, axes.end);
  }

  /** Each part by itself, since a complex division would make NaNs of infinities. */
  private static Value divided(Value z, long points) {
    float single = (float) points;
    double wide = (double) points;
    Fn<Object, Object> divide =
        z.type().real() == ElementType.F32
            ? each ->
                new Complex64(((Complex64) each).re() / single, ((Complex64) each).im() / single)
            : each ->
                new Complex128(((Complex128) each).re() / wide, ((Complex128) each).im() / wide);
    return Results.lazy(new Operation.Apply(divide), z.type(), z.shape(), z);
  }

  private static Value complex(Value x, Axes axes, Transform.Kind kind) {
    ElementType type = precision(x).complex();
    return axes.points(x.shape()) == 1 ? x.cast(type) : run(kind, x, type, x.shape(), axes);
  }

  /** Every transform, of {@code x} in this type. */
  private static Value run(
      Transform.Kind kind, Value x, ElementType type, long[] signal, Axes axes) {
    boolean inverse = kind == Transform.Kind.INVERSE || kind == Transform.Kind.TO_REAL;
    long points = axes.points(signal);
    Value input = x.as(type);
    // An inverse scales its spectrum first, since the unscaled signal could overflow.
    UnaryOperator<Value> scale = z -> inverse ? divided(z, points) : z;
    return Autograd.withRule(
        "a Fourier transform",
        List.of(input),
        () ->
            inVectors(x, signal, axes)
                ? byKernels(
                    kind,
                    x.type().isComplex() ? input : x.as(type.real()),
                    signal,
                    axes,
                    inverse ? points : 1)
                : unscaled(kind, scale.apply(input), signal, axes),
        (rule, _) -> rule.propagate(input, g -> scale.apply(adjoint(kind, g, signal, axes))));
  }

  /** That of a transform is the opposite one, as neither is scaled. */
  private static Value adjoint(Transform.Kind kind, Value g, long[] signal, Axes axes) {
    int last = axes.last();
    return switch (kind) {
      case FORWARD -> unscaled(Transform.Kind.INVERSE, g, signal, axes);
      case INVERSE -> unscaled(Transform.Kind.FORWARD, g, signal, axes);
      case FROM_REAL ->
          unscaled(Transform.Kind.TO_REAL, mirrored(g, last, signal[last], 0.5), signal, axes);
      case TO_REAL ->
          mirrored(unscaled(Transform.Kind.FROM_REAL, g, signal, axes), last, signal[last], 2);
    };
  }

  /** Scales the places of half a spectrum that also stand for their mirror images. */
  private static Value mirrored(Value half, int axis, long length, double factor) {
    Value place = CreationOps.range(half.device(), half.extent(axis));
    for (int later = axis + 1; later < half.rank(); later++) place = place.expandDims(-1);
    Value twice = place.greater(0).and(place.multiply(2).less(length));
    return ElementwiseOps.where(twice, half.multiply(factor), half);
  }

  private static Value unscaled(Transform.Kind kind, Value given, long[] signal, Axes axes) {
    // A gradient may be taken in a graph, after a transform that was not in one.
    if (axes.end < signal.length || inVectors(given, signal, axes))
      return byKernels(kind, given, signal, axes, 1);
    Value input =
        kind == Transform.Kind.TO_REAL
            ? symmetric(given, axes.end - axes.first, signal[axes.last()])
            : given;
    List<Long> extents =
        LongStream.of(signal).skip(axes.first).filter(extent -> extent > 1).boxed().toList();
    Transform transform =
        new Transform(kind, input.type().real(), Extents.size(signal, 0, axes.first), extents);
    return result(
        kind,
        input,
        signal,
        axes,
        (vector, output) ->
            input.device().run(FftRoutine.INSTANCE, transform.words(), vector, output));
  }

  private static Value byKernels(
      Transform.Kind kind, Value input, long[] signal, Axes axes, long divisor) {
    return result(
        kind,
        input,
        signal,
        axes,
        (vector, output) ->
            VectorFft.run(
                kind, signal, axes.first, axes.end, 1 / (double) divisor, vector, output));
  }

  private static Value result(
      Transform.Kind kind,
      Value input,
      long[] signal,
      Axes axes,
      BiConsumer<DeviceArray<Object>, DeviceArray<Object>> work) {
    ElementType real = input.type().real();
    int last = axes.last();
    return Results.computed(
        input.device(),
        kind == Transform.Kind.TO_REAL ? real : real.complex(),
        kind == Transform.Kind.FROM_REAL
            ? Extents.with(signal, last, signal[last] / 2 + 1)
            : signal,
        output -> input.withVector(vector -> work.accept(vector, output)));
  }

  /**
   * A copy for the transform to overwrite. The planes that are their own mirror images are made so,
   * since the vendors leave the result undefined otherwise.
   */
  private static Value symmetric(Value half, int count, long length) {
    Value copy = half.copy().eval();
    long width = half.extent(-1);
    long rows = count > 1 ? half.extent(-2) : 1;
    long layers = count > 2 ? half.extent(-3) : 1;
    if (copy.size() > 0)
      copy.withVector(z -> symmetrize(z, layers, rows, width, length % 2 == 0 ? 2 : 1));
    return copy;
  }

  /** Of the first place of each row, or the last too. The earlier of each pair writes both. */
  private static <T> void symmetrize(
      DeviceArray<T> z, long layers, long rows, long width, int planes) {
    z.device()
        .forEachLong(
            z.length() / width * planes,
            i -> {
              long line = i / planes;
              long row = line % rows;
              long layer = line / rows % layers;
              long other =
                  line + ((layers - layer) % layers - layer) * rows + (rows - row) % rows - row;
              if (other < line) return;
              long place = i % planes * (width - 1);
              DType<T> type = z.type();
              T sum =
                  type.add(
                      z.load(line * width + place), type.conjugate(z.load(other * width + place)));
              T mean = type.fromParts(type.real(sum) / 2, type.imaginary(sum) / 2);
              z.store(other * width + place, type.conjugate(mean));
              z.store(line * width + place, mean);
            });
  }

  private static ElementType precision(Value x) {
    return x.type().fractional().widened().real();
  }
}
