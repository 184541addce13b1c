package dev.weft.tensor.internal.ops;

import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.schedule.Operation;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The rearrangements behind {@link Value}'s own methods. */
public final class Views {
  private Views() {}

  static Value reshape(Value x, long[] wanted) {
    long[] shape = wanted.clone();
    int open = -1;
    for (int axis = 0; axis < shape.length; axis++) {
      if (shape[axis] >= 0) continue;
      if (shape[axis] != -1 || open >= 0)
        throw new IllegalArgumentException(
            "The shape " + Arrays.toString(wanted) + " has a negative extent other than one -1");
      open = axis;
      shape[axis] = 1;
    }
    long known = Extents.size(Extents.checked(shape));
    if (open >= 0 && known > 0) shape[open] = x.size() / known;
    if (Extents.size(shape) != x.size() || (open >= 0 && known == 0))
      throw new IllegalArgumentException(
          x.signature() + " cannot take the shape " + Arrays.toString(wanted));
    // A layout only ever changes to a dense one, which takes any shape.
    return x.node().layout().reshape(shape) != null
        ? Results.view(x, layout -> Objects.requireNonNull(layout.reshape(shape)))
        : Results.lazy(new Operation.View(Strided.dense(shape)), x.type(), shape, x);
  }

  static Value transpose(Value x, int[] axes) {
    int rank = x.rank();
    int[] order =
        axes.length == 0
            ? IntStream.range(0, rank).map(axis -> rank - 1 - axis).toArray()
            : Checks.axes(x, axes);
    if (order.length != rank)
      throw new IllegalArgumentException(
          Arrays.toString(axes) + " is not an order of the axes of " + x.signature());
    return Results.view(x, layout -> layout.permute(order));
  }

  static Value broadcast(Value x, long[] wanted) {
    long[] shape = Extents.checked(wanted);
    if (!Arrays.equals(shape, Extents.broadcast(x.shape(), shape)))
      throw new IllegalArgumentException(
          x.signature() + " does not broadcast to " + Arrays.toString(shape));
    return Results.view(x, layout -> layout.broadcast(shape));
  }

  static long[] expanded(Value x, int axis) {
    int at = Checks.axis(x, axis, x.rank() + 1);
    return Extents.splice(x.shape(), at, at, 1);
  }

  static long[] squeezed(Value x, int[] axes) {
    if (axes.length == 0) return LongStream.of(x.shape()).filter(extent -> extent != 1).toArray();
    int[] dropped = Checks.axes(x, axes);
    if (Extents.size(Extents.pick(x.shape(), dropped)) != 1)
      throw new IllegalArgumentException(
          "The axes " + Arrays.toString(axes) + " of " + x.signature() + " must have length 1");
    return Extents.pick(x.shape(), Extents.others(x.rank(), dropped));
  }

  /** A part that is known to be in range. */
  public static Value narrow(Value x, int axis, long first, long count) {
    return Results.view(x, layout -> layout.slice(axis, first, count, 1));
  }

  /** The other axes in order, and then these as one. */
  public static Value gatheredLast(Value x, int[] axes) {
    int[] kept = Extents.others(x.rank(), axes);
    int[] order = IntStream.concat(IntStream.of(kept), IntStream.of(axes)).toArray();
    long length = Extents.size(Extents.pick(x.shape(), axes));
    return x.transpose(order).reshape(Extents.append(Extents.pick(x.shape(), kept), length));
  }

  /** A vector laid along one axis of a tensor of this rank, for broadcasting. */
  public static Value alongAxis(Value vector, int axis, int rank) {
    long[] shape = new long[rank - axis];
    Arrays.fill(shape, 1);
    return vector.reshape(Extents.with(shape, 0, vector.size()));
  }

  /** The result of a reduction of {@code x}, with the reduced axes back at length 1. */
  public static Value restored(Value reduced, Value x, int[] axes) {
    return reduced.reshape(shapeWithOnes(x, axes));
  }

  /** Like {@link #restored} for a user's reduction, which may have put new axes first. */
  public static Value withAxesKept(Value reduced, Value x, int[] axes) {
    long[] others = Extents.pick(x.shape(), Extents.others(x.rank(), Checks.axes(x, axes)));
    long[] shape = reduced.shape();
    int added = shape.length - others.length;
    if (added < 0 || !Arrays.equals(others, Arrays.copyOfRange(shape, added, shape.length)))
      throw Checks.mismatch(
          "The reduction must remove the axes " + Arrays.toString(axes), x, reduced);
    return reduced.reshape(Extents.splice(shape, added, shape.length, shapeWithOnes(x, axes)));
  }

  private static long[] shapeWithOnes(Value x, int[] axes) {
    long[] shape = x.shape();
    for (int axis : Checks.axes(x, axes)) shape[axis] = 1;
    return shape;
  }
}
