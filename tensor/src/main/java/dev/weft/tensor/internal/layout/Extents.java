package dev.weft.tensor.internal.layout;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Arithmetic and checks on shapes and axes. */
public final class Extents {
  static final int MAX_RANK = 8;
  private static final double MAX_SIZE = 0x1p50;

  private Extents() {}

  /** A copy of a shape that a tensor can have. */
  public static long[] checked(long[] shape) {
    check(shape);
    return shape.clone();
  }

  public static void check(long[] shape) {
    if (shape.length > MAX_RANK)
      throw new IllegalArgumentException(
          "A tensor has at most " + MAX_RANK + " axes, not " + shape.length);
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
  }

  public static long size(long[] shape) {
    return size(shape, 0, shape.length);
  }

  public static long size(long[] shape, int from, int to) {
    long size = 1;
    for (int axis = from; axis < to; axis++) size *= shape[axis];
    return size;
  }

  /** The axes that are not among these, in order. */
  public static int[] others(int rank, int[] axes) {
    int taken = 0;
    for (int axis : axes) taken |= 1 << axis;
    int[] others = new int[rank - Integer.bitCount(taken)];
    for (int axis = 0, next = 0; axis < rank; axis++) {
      if ((taken & (1 << axis)) == 0) others[next++] = axis;
    }
    return others;
  }

  public static long[] pick(long[] values, int[] axes) {
    long[] picked = new long[axes.length];
    for (int i = 0; i < axes.length; i++) picked[i] = values[axes[i]];
    return picked;
  }

  public static long[] with(long[] values, int axis, long value) {
    long[] changed = values.clone();
    changed[axis] = value;
    return changed;
  }

  /** The values with those from {@code from} up to {@code to} replaced. */
  public static long[] splice(long[] values, int from, int to, long... inserted) {
    long[] result = Arrays.copyOf(values, values.length - (to - from) + inserted.length);
    System.arraycopy(inserted, 0, result, from, inserted.length);
    System.arraycopy(values, to, result, from + inserted.length, values.length - to);
    return result;
  }

  public static long[] append(long[] values, long... more) {
    return splice(values, values.length, values.length, more);
  }

  public static long @Nullable [] broadcast(long[] a, long[] b) {
    if (a.length < b.length) return broadcast(b, a);
    long[] shape = a.clone();
    for (int back = 1; back <= b.length; back++) {
      long extent = b[b.length - back];
      if (shape[a.length - back] == 1) shape[a.length - back] = extent;
      else if (extent != 1 && extent != shape[a.length - back]) return null;
    }
    return shape;
  }

  /** The greatest one. */
  public static long commonDivisor(long a, long b) {
    return b == 0 ? a : commonDivisor(b, a % b);
  }
}
