package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BOOL;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.IndexFn;
import dev.weft.Scope;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Rearranges, joins and extends tensors. Only joining takes memory at once; the rest is lazy. */
public final class Shapes {
  private Shapes() {}

  /** Joins tensors that agree on all axes but one, in their common type. */
  public static Tensor concatenate(int axis, Tensor... parts) {
    if (parts.length == 0) throw new IllegalArgumentException("There is no tensor to join");
    Tensor first = parts[0];
    int along = Extents.axis(first, axis);
    long[] shape = Extents.with(first.shape(), along, 0);
    for (Tensor part : parts) {
      Extents.requireSameDevice(first, part);
      if (part.rank() != first.rank()
          || !Arrays.equals(Extents.with(part.shape(), along, shape[along]), shape))
        throw Extents.mismatch("The tensors must agree off axis " + axis, first, part);
      shape[along] += part.extent(along);
    }
    ScalarType type = Stream.of(parts).map(Tensor::type).reduce(BOOL, ScalarType::promote);
    Tensor joined = joined(parts, along, type, shape);
    Gradients.addRule(joined, rule -> ShapeRules.concatenation(rule, along, parts, type));
    return joined;
  }

  private static Tensor joined(Tensor[] parts, int along, ScalarType type, long[] shape) {
    Tensor first = parts[0];
    return Results.computed(
        first.device(),
        type,
        shape,
        result -> {
          long start = 0;
          for (Tensor part : parts) {
            try (var _ = Scope.open()) {
              Strided place = Strided.dense(shape).slice(along, start, part.extent(along), 1);
              if (part.size() > 0)
                Scatter.launch(result, Indexing.positions(first.device(), place), part.as(type));
            }
            start += part.extent(along);
          }
        });
  }

  /** Joins tensors of one shape along a new axis. */
  public static Tensor stack(int axis, Tensor... parts) {
    for (Tensor part : parts) {
      if (!Arrays.equals(part.shape(), parts[0].shape()))
        throw Extents.mismatch("The tensors must have one shape", parts[0], part);
    }
    return Results.scoped(
        () ->
            concatenate(
                axis, Stream.of(parts).map(part -> part.expandDims(axis)).toArray(Tensor[]::new)));
  }

  /** Cuts an axis into parts of equal length. */
  public static List<Tensor> split(Tensor x, int axis, int parts) {
    int along = Extents.axis(x, axis);
    if (parts < 1 || x.extent(along) % parts != 0)
      throw Extents.mismatch("Axis " + axis + " does not divide into " + parts + " parts", x);
    long length = x.extent(along) / parts;
    return IntStream.range(0, parts)
        .mapToObj(i -> Views.narrow(x, along, i * length, length))
        .toList();
  }

  /** Exchanges two axes. */
  public static Tensor swapAxes(Tensor x, int first, int second) {
    int[] order = IntStream.range(0, x.rank()).toArray();
    order[Extents.axis(x, first)] = Extents.axis(x, second);
    order[Extents.axis(x, second)] = Extents.axis(x, first);
    return x.transpose(order);
  }

  /** Moves one axis, and keeps the others in order. */
  public static Tensor moveAxis(Tensor x, int from, int to) {
    int moved = Extents.axis(x, from);
    int place = Extents.axis(x, to);
    int[] others = Extents.others(x.rank(), new int[] {moved});
    int[] order = new int[x.rank()];
    Arrays.setAll(order, i -> i == place ? moved : others[i < place ? i : i - 1]);
    return x.transpose(order);
  }

  /** Reverses these axes, or all if none is given. */
  public static Tensor flip(Tensor x, int... axes) {
    Index[] indices = new Index[x.rank()];
    Arrays.fill(indices, Index.all());
    for (int axis : Extents.axes(x, axes)) indices[axis] = Index.all().step(-1);
    return x.get(indices);
  }

  /** Moves the elements along an axis, and brings those that leave one end back at the other. */
  public static Tensor roll(Tensor x, long shift, int axis) {
    int along = Extents.axis(x, axis);
    if (x.size() == 0) return x.copy();
    long extent = x.extent(along);
    long by = Math.floorMod(shift, extent);
    IndexFn<Long> source = i -> i < by ? i - by + extent : i - by;
    return Results.scoped(
        () -> Indexing.remap(x, along, Tensors.generate(x.device(), DType.I64, source, extent)));
  }

  /** Repeats the whole tensor along each of the last axes, which are added if there are too few. */
  public static Tensor tile(Tensor x, long... counts) {
    return Results.scoped(
        () -> {
          Tensor tiled = x.copy();
          while (tiled.rank() < counts.length) tiled = tiled.expandDims(0);
          for (int i = 0; i < counts.length; i++)
            tiled = repeated(tiled, tiled.rank() - counts.length + i, counts[i], false);
          return tiled;
        });
  }

  /** Repeats each element along an axis. */
  public static Tensor repeat(Tensor x, long count, int axis) {
    return Results.scoped(() -> repeated(x, Extents.axis(x, axis), count, true));
  }

  private static Tensor repeated(Tensor x, int axis, long count, boolean eachElement) {
    if (count < 0) throw new IllegalArgumentException("The count " + count + " is negative");
    long[] shape = x.shape();
    int cut = eachElement ? axis + 1 : axis;
    long outer = Extents.size(shape, 0, cut);
    long inner = Extents.size(shape, cut, shape.length);
    return x.reshape(outer, 1, inner)
        .broadcastTo(outer, count, inner)
        .reshape(Extents.with(shape, axis, shape[axis] * count));
  }

  /** Extends each axis by its own number of elements before and after. */
  public static Tensor pad(Tensor x, long[] before, long[] after, Padding padding) {
    return pad(x, before, after, Objects.requireNonNull(padding, "padding"), 0);
  }

  /** Extends each axis by its own number of copies of a value before and after. */
  public static Tensor pad(Tensor x, long[] before, long[] after, Number value) {
    return pad(x, before, after, Padding.ZERO, value);
  }

  private static Tensor pad(Tensor x, long[] before, long[] after, Padding padding, Number value) {
    if (before.length != x.rank()
        || after.length != x.rank()
        || LongStream.of(Extents.append(before, after)).anyMatch(width -> width < 0))
      throw new IllegalArgumentException(
          "%s needs a width of at least 0 for each axis, not %s and %s"
              .formatted(x.signature(), Arrays.toString(before), Arrays.toString(after)));
    return Results.scoped(
        () -> {
          Tensor padded = x.copy();
          for (int axis = 0; axis < x.rank(); axis++)
            padded = padAxis(padded, axis, before[axis], after[axis], padding, value);
          return padded;
        });
  }

  private static Tensor padAxis(
      Tensor x, int axis, long before, long after, Padding padding, Number value) {
    if (before == 0 && after == 0) return x;
    Device device = x.device();
    long extent = x.extent(axis);
    long length = Math.addExact(extent, Math.addExact(before, after));
    if (extent == 0 && padding != Padding.ZERO)
      throw Extents.mismatch("Axis " + axis + " has no elements to pad with", x);
    Tensor filler = Tensors.full(device, x.type(), value, Extents.with(x.shape(), axis, length));
    if (x.size() == 0) return filler;
    IndexFn<Long> source = i -> padding.inside(i - before, extent);
    Tensor extended = Indexing.remap(x, axis, Tensors.generate(device, DType.I64, source, length));
    if (padding != Padding.ZERO) return extended;
    IndexFn<Byte> inside = i -> (byte) (i >= before && i < before + extent ? 1 : 0);
    Tensor mask = Tensors.generate(device, DType.I8, inside, length);
    return Elementwise.where(Views.alongAxis(mask, axis, x.rank()), extended, filler);
  }

  /** Cuts an axis to a length, or extends it with zeros. */
  public static Tensor resize(Tensor x, int axis, long length) {
    int along = Extents.axis(x, axis);
    if (length < 0) throw new IllegalArgumentException("The length " + length + " is negative");
    long missing = length - x.extent(along);
    return missing <= 0
        ? Views.narrow(x, along, 0, length)
        : Results.scoped(() -> padAxis(x, along, 0, missing, Padding.ZERO, 0));
  }

  /** Matrices with zeros above a diagonal. The main one is 0, and those above it are positive. */
  public static Tensor lowerTriangle(Tensor x, long diagonal) {
    return Results.scoped(() -> orZero(diagonals(x).lessOrEqual(diagonal), x));
  }

  /** Matrices with zeros below a diagonal. */
  public static Tensor upperTriangle(Tensor x, long diagonal) {
    return Results.scoped(() -> orZero(diagonals(x).greaterOrEqual(diagonal), x));
  }

  /** One diagonal of each matrix, in place of the last two axes. */
  public static Tensor diagonal(Tensor x, long diagonal) {
    Extents.requireMatrices("diagonal", x);
    int rows = x.rank() - 2;
    long top = -Math.clamp(diagonal, -x.extent(-2), 0);
    long left = Math.clamp(diagonal, 0, x.extent(-1));
    long length = Math.min(x.extent(-2) - top, x.extent(-1) - left);
    return Results.view(
        x,
        layout -> {
          long stride = layout.strides()[rows] + layout.strides()[rows + 1];
          Strided square = layout.slice(rows, top, length, 1).slice(rows + 1, left, length, 1);
          return square.remove(rows).remove(rows).insert(rows, length, stride);
        });
  }

  /** For each vector along the last axis, a square matrix with it on one diagonal. */
  public static Tensor diagonalMatrix(Tensor x, long diagonal) {
    long side = x.extent(-1) + Math.absExact(diagonal);
    long[] shape = Extents.splice(x.shape(), x.rank() - 1, x.rank(), side, side);
    return Results.scoped(
        () -> {
          Tensor spread =
              resize(x, -1, side).expandDims(diagonal >= 0 ? -1 : -2).broadcastTo(shape);
          return orZero(diagonals(spread).equalTo(diagonal), spread);
        });
  }

  /** The number of the diagonal that each place of a matrix is on. */
  private static Tensor diagonals(Tensor x) {
    Extents.requireMatrices("A triangle", x);
    Tensor rows = Tensors.range(x.device(), x.extent(-2)).expandDims(1);
    return Tensors.range(x.device(), x.extent(-1)).subtract(rows);
  }

  static Tensor orZero(Tensor condition, Tensor x) {
    return Elementwise.where(condition, x, Tensors.zeros(x.device(), x.type()));
  }
}
