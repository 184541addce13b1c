package dev.weft;

import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Specialized;
import dev.weft.internal.lang.Transparent;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where an array's elements lie, counted in elements from the first. */
@Transparent
final class Layout {
  static final int MAX_RANK = 8;
  private static final double MAX_SIZE = 0x1p50;

  final @Nullable Axis axes;
  private final long length;

  /** Whether the elements are in row-major order without gaps. */
  @Specialized final boolean dense;

  /** Whether every extent and offset fits an int, which halves a GPU's index arithmetic. */
  @Specialized private final boolean narrow;

  private Layout(@Nullable Axis axes, boolean knownDense, boolean narrow) {
    this.axes = axes;
    this.narrow = narrow;
    length = Axis.length(axes);
    dense = knownDense || Axis.isDense(axes);
  }

  static Layout line(int length) {
    return new Layout(Axis.dense(length, null), true, true);
  }

  static Layout of(long[] shape) {
    if (shape.length > MAX_RANK)
      throw new IllegalArgumentException(
          "An array has at most " + MAX_RANK + " axes, not " + shape.length);
    double size = 1;
    for (long extent : shape) {
      if (extent < 0)
        throw new IllegalArgumentException(
            "The shape " + Arrays.toString(shape) + " has a negative extent");
      size *= (double) Math.max(extent, 1);
    }
    if (size > MAX_SIZE)
      throw new IllegalArgumentException(
          "The shape " + Arrays.toString(shape) + " has more than 2^50 elements");
    return new Layout(denseAxes(shape, 0), true, size <= Integer.MAX_VALUE);
  }

  private static @Nullable Axis denseAxes(long[] shape, int from) {
    if (from == shape.length) return null;
    if (shape[from] < 0)
      throw new IllegalArgumentException("The extent " + shape[from] + " is negative");
    return Axis.dense(shape[from], denseAxes(shape, from + 1));
  }

  long length() {
    return fit(length);
  }

  long extent(int axis) {
    return fit(Axis.at(axes, axis).extent);
  }

  /** Tells the compiler that a value is an int, where it is. */
  private long fit(long value) {
    return narrow ? (int) value : value;
  }

  long offset(long index) {
    Intrinsics.checkIndex(index, length());
    return dense ? index : unravel(axes, index);
  }

  @Unchecked // The index has been checked, so no extent is zero.
  private long unravel(@Nullable Axis axis, long index) {
    if (axis == null) return 0;
    if (axis.next == null) return step(0, index, axis);
    long inner = Axis.length(axis.next);
    // A signed division would need a branch, which keeps neighbouring loads from overlapping.
    long outer =
        narrow
            ? Integer.divideUnsigned((int) index, (int) inner)
            : Long.divideUnsigned(index, inner);
    return step(unravel(axis.next, index - outer * inner), outer, axis);
  }

  long offset(long i, long j) {
    Axis rows = axes;
    if (rows == null || rows.next == null || rows.next.next != null) throw wrongRank(2);
    return checkedStep(checkedStep(0, i, rows), j, rows.next);
  }

  long offset(long i, long j, long k) {
    Axis layers = axes;
    if (layers == null
        || layers.next == null
        || layers.next.next == null
        || layers.next.next.next != null) throw wrongRank(3);
    return checkedStep(checkedStep(checkedStep(0, i, layers), j, layers.next), k, layers.next.next);
  }

  long checkedStep(long offset, long index, Axis axis) {
    Intrinsics.checkIndex(index, fit(axis.extent));
    return step(offset, index, axis);
  }

  long step(long offset, long index, Axis axis) {
    if (!narrow) return offset + index * axis.stride();
    int sum = (int) offset + (int) index * (int) axis.stride();
    return sum;
  }

  private IllegalArgumentException wrongRank(int indices) {
    return new IllegalArgumentException(
        indices + " indices were given for an array of rank " + Axis.count(axes));
  }

  Layout slice(int axis, long from, long to, long step) {
    Axis cut = Axis.at(axes, axis);
    if (Intrinsics.checked()) {
      if (step < 1) throw new IllegalArgumentException("The step " + step + " is not positive");
      if (from < 0 || from > to || to > cut.extent)
        throw new IndexOutOfBoundsException(
            "Range [" + from + ", " + to + ") out of bounds for length " + cut.extent);
    }
    long extent = step == 1 ? to - from : Math.ceilDiv(to - from, step);
    return new Layout(
        Axis.replace(axes, axis, extent, cut.stride() * step),
        dense && axis == 0 && step == 1,
        narrow);
  }

  Layout select(int axis) {
    return new Layout(Axis.remove(axes, axis), dense && axis == 0, narrow);
  }

  Layout transpose() {
    return new Layout(Axis.reverse(axes, null), false, narrow);
  }

  Layout reshape(long[] shape) {
    if (shape.length > MAX_RANK)
      throw new IllegalArgumentException(
          "An array has at most " + MAX_RANK + " axes, not " + shape.length);
    return reshape(denseAxes(shape, 0));
  }

  Layout reshape(@Nullable Axis shape) {
    requireDense("reshaped");
    if (Intrinsics.checked() && Axis.size(shape) > MAX_SIZE)
      throw new IllegalArgumentException("The new shape has more than 2^50 elements");
    if (Intrinsics.checked() && Axis.length(shape) != length)
      throw new IllegalArgumentException(
          "An array of " + length + " elements cannot take a shape of " + Axis.length(shape));
    return new Layout(shape, true, narrow);
  }

  /** The layout of the same bytes as elements of another size. */
  Layout reinterpret(int fromBytes, int toBytes) {
    if (fromBytes == toBytes) return this;
    requireDense("viewed as elements of another size");
    Axis all = axes != null ? axes : Axis.dense(1, null);
    long rowBytes = Axis.at(all, Axis.count(all) - 1).extent * fromBytes;
    if (Intrinsics.checked() && rowBytes % toBytes != 0)
      throw new IllegalArgumentException(
          "A row of " + rowBytes + " bytes does not divide into elements of " + toBytes);
    Axis resized = Axis.withLastExtent(all, rowBytes / toBytes);
    return new Layout(
        resized,
        true,
        narrow && (toBytes > fromBytes || Axis.length(resized) <= Integer.MAX_VALUE));
  }

  /** The layout of one part of each element, which has {@code parts} of that size. */
  Layout part(int parts) {
    Axis scaled = Axis.scaleStrides(axes, parts);
    return new Layout(scaled, false, narrow && Axis.span(scaled) <= Integer.MAX_VALUE);
  }

  private void requireDense(String action) {
    if (!dense)
      throw new IllegalStateException(
          "A view with gaps or reordered axes cannot be " + action + ". Call copy() first");
  }
}
