package dev.weft.tensor.internal.ops;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.ops.ElementwiseOps.orZero;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.IndexFn;
import dev.weft.Scope;
import dev.weft.tensor.Padding;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Borders;
import dev.weft.tensor.internal.kernels.Concatenation;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Rearranges, joins and extends values. Only joining takes memory at once. */
public final class ShapeOps {
  private ShapeOps() {}

  public static Value concatenate(int axis, Value... parts) {
    if (parts.length == 0) throw new IllegalArgumentException("There is no tensor to join");
    Value first = parts[0];
    int along = Checks.axis(first, axis);
    long[] shape = Extents.with(first.shape(), along, 0);
    ElementType common = BOOL;
    for (Value part : parts) {
      common = common.promote(part.type());
      Checks.requireSameDevice(first, part);
      if (part.rank() != first.rank()
          || !Arrays.equals(Extents.with(part.shape(), along, shape[along]), shape))
        throw Checks.mismatch("The tensors must agree off axis " + axis, first, part);
      shape[along] += part.extent(along);
    }
    Value joined = joined(parts, along, common, shape);
    Autograd.addRule(joined, rule -> ShapeRules.concatenation(rule, along, parts, joined.type()));
    return joined;
  }

  private static Value joined(Value[] parts, int along, ElementType type, long[] shape) {
    long rows = Extents.size(shape, 0, along);
    List<Value> filled = new ArrayList<>(List.of(parts));
    filled.removeIf(part -> part.size() == 0);
    return Results.computed(
        parts[0].device(),
        type,
        shape,
        result -> {
          long column = 0;
          for (int from = 0; from < filled.size(); from += Concatenation.MAX_PARTS) {
            int to = Math.min(filled.size(), from + Concatenation.MAX_PARTS);
            column = store(filled.subList(from, to), type, rows, column, result);
          }
        });
  }

  /** Stores some parts from a column on, and gives the column after them. */
  private static long store(
      List<Value> parts, ElementType type, long rows, long first, DeviceArray<Object> result) {
    try (var _ = Scope.open()) {
      Value[] cast = new Value[parts.size()];
      long[] widths = new long[cast.length];
      long end = first;
      for (int p = 0; p < cast.length; p++) {
        cast[p] = parts.get(p).as(type);
        widths[p] = cast[p].size() / rows;
        end += widths[p];
      }
      Value.fuseEach(programs -> Concatenation.store(programs, widths, rows, first, result), cast);
      return end;
    }
  }

  public static Value stack(int axis, Value... parts) {
    for (Value part : parts) {
      if (!Arrays.equals(part.shape(), parts[0].shape()))
        throw Checks.mismatch("The tensors must have one shape", parts[0], part);
    }
    return Results.scoped(
        () ->
            concatenate(
                axis, Stream.of(parts).map(part -> part.expandDims(axis)).toArray(Value[]::new)));
  }

  public static List<Value> split(Value x, int axis, int parts) {
    int along = Checks.axis(x, axis);
    if (parts < 1 || x.extent(along) % parts != 0)
      throw Checks.mismatch("Axis " + axis + " does not divide into " + parts + " parts", x);
    long length = x.extent(along) / parts;
    return IntStream.range(0, parts)
        .mapToObj(i -> Views.narrow(x, along, i * length, length))
        .toList();
  }

  public static Value swapAxes(Value x, int first, int second) {
    int[] order = Checks.axes(x, new int[0]);
    order[Checks.axis(x, first)] = Checks.axis(x, second);
    order[Checks.axis(x, second)] = Checks.axis(x, first);
    return x.transpose(order);
  }

  public static Value moveAxis(Value x, int from, int to) {
    int moved = Checks.axis(x, from);
    int place = Checks.axis(x, to);
    int[] others = Extents.others(x.rank(), new int[] {moved});
    int[] order = new int[x.rank()];
    Arrays.setAll(order, i -> i == place ? moved : others[i < place ? i : i - 1]);
    return x.transpose(order);
  }

  public static Value flip(Value x, int... axes) {
    Subscript[] indices = new Subscript[x.rank()];
    Arrays.fill(indices, Subscript.ALL);
    for (int axis : Checks.axes(x, axes)) indices[axis] = Subscript.ALL.withStep(-1);
    return x.get(indices);
  }

  public static Value roll(Value x, long shift, int axis) {
    int along = Checks.axis(x, axis);
    if (x.size() == 0) return x.copy();
    long extent = x.extent(along);
    long by = Math.floorMod(shift, extent);
    IndexFn<Long> source = i -> i < by ? i - by + extent : i - by;
    return Results.scoped(
        () ->
            IndexOps.remap(
                x, along, UserFunctions.generate(x.device(), DType.I64, source, extent)));
  }

  public static Value tile(Value x, long... counts) {
    return Results.scoped(
        () -> {
          Value tiled = x.copy();
          while (tiled.rank() < counts.length) tiled = tiled.expandDims(0);
          for (int i = 0; i < counts.length; i++)
            tiled = repeated(tiled, tiled.rank() - counts.length + i, counts[i], false);
          return tiled;
        });
  }

  public static Value repeat(Value x, long count, int axis) {
    return Results.scoped(() -> repeated(x, Checks.axis(x, axis), count, true));
  }

  private static Value repeated(Value x, int axis, long count, boolean eachElement) {
    if (count < 0) throw new IllegalArgumentException("The count " + count + " is negative");
    long[] shape = x.shape();
    int cut = eachElement ? axis + 1 : axis;
    long outer = Extents.size(shape, 0, cut);
    long inner = Extents.size(shape, cut, shape.length);
    return x.reshape(outer, 1, inner)
        .broadcastTo(outer, count, inner)
        .reshape(Extents.with(shape, axis, shape[axis] * count));
  }

  public static Value pad(Value x, long[] before, long[] after, Padding padding) {
    return pad(x, before, after, Objects.requireNonNull(padding, "padding"), 0);
  }

  public static Value pad(Value x, long[] before, long[] after, Number value) {
    return pad(x, before, after, Padding.ZERO, value);
  }

  private static Value pad(Value x, long[] before, long[] after, Padding padding, Number value) {
    if (before.length != x.rank()
        || after.length != x.rank()
        || LongStream.of(Extents.append(before, after)).anyMatch(width -> width < 0))
      throw new IllegalArgumentException(
          "%s needs a width of at least 0 for each axis, not %s and %s"
              .formatted(x.signature(), Arrays.toString(before), Arrays.toString(after)));
    return Results.scoped(() -> padded(x, before, after, padding, value));
  }

  /** One gather for all axes, since a gather of a gather would take each position apart again. */
  private static Value padded(Value x, long[] before, long[] after, Padding padding, Number value) {
    Device device = x.device();
    long[] shape = x.shape();
    for (int axis = 0; axis < shape.length; axis++) {
      shape[axis] = Math.addExact(shape[axis], Math.addExact(before[axis], after[axis]));
      if (x.extent(axis) == 0 && shape[axis] > 0 && padding != Padding.ZERO)
        throw Checks.mismatch("Axis " + axis + " has no elements to pad with", x);
    }
    if (Arrays.equals(shape, x.shape())) return x.copy();
    Value filler = CreationOps.full(device, x.type(), value, shape);
    if (x.size() == 0) return filler;
    Strided dense = Strided.dense(x.shape());
    Strided unpadded = dense;
    for (int axis = 0; axis < shape.length; axis++) {
      if (shape[axis] != x.extent(axis)) unpadded = unpadded.slice(axis, 0, 1, 1);
    }
    Value positions = IndexOps.positions(device, unpadded);
    Value mask = null;
    for (int axis = 0; axis < shape.length; axis++) {
      long first = before[axis];
      long extent = x.extent(axis);
      long stride = dense.strides()[axis];
      if (shape[axis] == extent) continue;
      IndexFn<Long> source = i -> Borders.inside(padding, i - first, extent);
      Value places = UserFunctions.generate(device, DType.I64, source, shape[axis]);
      if (stride > 1) places = places.multiply(stride);
      positions = positions.add(Views.alongAxis(places, axis, x.rank()));
      if (padding != Padding.ZERO) continue;
      IndexFn<Byte> inside = i -> (byte) (i >= first && i < first + extent ? 1 : 0);
      Value along = UserFunctions.generate(device, DType.I8, inside, shape[axis]);
      along = Views.alongAxis(along, axis, x.rank());
      mask = mask == null ? along : mask.and(along);
    }
    Value extended = IndexOps.gather(x, positions);
    return mask == null ? extended : ElementwiseOps.where(mask, extended, filler);
  }

  public static Value resize(Value x, int axis, long length) {
    int along = Checks.axis(x, axis);
    if (length < 0) throw new IllegalArgumentException("The length " + length + " is negative");
    long missing = length - x.extent(along);
    long[] none = new long[x.rank()];
    return missing <= 0
        ? Views.narrow(x, along, 0, length)
        : pad(x, none, Extents.with(none, along, missing), 0);
  }

  public static Value lowerTriangle(Value x, long diagonal) {
    return Results.scoped(() -> orZero(diagonals(x).lessOrEqual(diagonal), x));
  }

  public static Value upperTriangle(Value x, long diagonal) {
    return Results.scoped(() -> orZero(diagonals(x).greaterOrEqual(diagonal), x));
  }

  public static Value diagonal(Value x, long diagonal) {
    Checks.requireMatrices("diagonal", x);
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

  public static Value diagonalMatrix(Value x, long diagonal) {
    long side = x.extent(-1) + Math.absExact(diagonal);
    long[] shape = Extents.splice(x.shape(), x.rank() - 1, x.rank(), side, side);
    return Results.scoped(
        () -> {
          Value spread = resize(x, -1, side).expandDims(diagonal >= 0 ? -1 : -2).broadcastTo(shape);
          return orZero(diagonals(spread).equalTo(diagonal), spread);
        });
  }

  /** The number of the diagonal that each place of a matrix is on. */
  private static Value diagonals(Value x) {
    Checks.requireMatrices("A triangle", x);
    Value rows = CreationOps.range(x.device(), x.extent(-2)).expandDims(1);
    return CreationOps.range(x.device(), x.extent(-1)).subtract(rows);
  }
}
