package dev.weft.tensor;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Arithmetic and checks on shapes and axes. */
final class Extents {
  static final int MAX_RANK = 8;
  private static final double MAX_SIZE = 0x1p50;

  private Extents() {}

  /** A copy of a shape that a tensor can have. */
  static long[] checked(long[] shape) {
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
    return shape.clone();
  }

  static long size(long[] shape) {
    return size(shape, 0, shape.length);
  }

  static long size(long[] shape, int from, int to) {
    long size = 1;
    for (int axis = from; axis < to; axis++) size *= shape[axis];
    return size;
  }

  /** An axis of a tensor, where -1 is the last. */
  static int axis(Tensor x, int axis) {
    return axis(x, axis, x.rank());
  }

  /** One of {@code count} axes, which need not be those of {@code x} itself. */
  static int axis(Tensor x, int axis, int count) {
    if (axis < -count || axis >= count)
      throw new IllegalArgumentException("Axis " + axis + " is out of range for " + x.signature());
    return axis < 0 ? axis + count : axis;
  }

  /** Distinct axes in the order given, or all of them if none is given. */
  static int[] axes(Tensor x, int[] axes) {
    if (axes.length == 0) return IntStream.range(0, x.rank()).toArray();
    int[] distinct = IntStream.of(axes).map(axis -> axis(x, axis)).distinct().toArray();
    if (distinct.length != axes.length)
      throw new IllegalArgumentException(
          "The axes " + Arrays.toString(axes) + " name one axis of " + x.signature() + " twice");
    return distinct;
  }

  /** The axes that are not among these, in order. */
  static int[] others(int rank, int[] axes) {
    return IntStream.range(0, rank)
        .filter(axis -> IntStream.of(axes).noneMatch(taken -> taken == axis))
        .toArray();
  }

  static long[] pick(long[] values, int[] axes) {
    return IntStream.of(axes).mapToLong(axis -> values[axis]).toArray();
  }

  static long[] with(long[] values, int axis, long value) {
    long[] changed = values.clone();
    changed[axis] = value;
    return changed;
  }

  /** The values with those from {@code from} up to {@code to} replaced. */
  static long[] splice(long[] values, int from, int to, long... inserted) {
    long[] result = Arrays.copyOf(values, values.length - (to - from) + inserted.length);
    System.arraycopy(inserted, 0, result, from, inserted.length);
    System.arraycopy(values, to, result, from + inserted.length, values.length - to);
    return result;
  }

  static long[] append(long[] values, long... more) {
    return splice(values, values.length, values.length, more);
  }

  /** The shape that tensors on one device broadcast to. */
  static long[] broadcast(Tensor... tensors) {
    long[] shape = tensors[0].shape();
    for (int i = 1; i < tensors.length; i++) {
      requireSameDevice(tensors[0], tensors[i]);
      shape = broadcast(shape, tensors[i].shape());
      if (shape == null) throw mismatch("The shapes do not broadcast", tensors);
    }
    return shape;
  }

  static long @Nullable [] broadcast(long[] a, long[] b) {
    if (a.length < b.length) return broadcast(b, a);
    long[] shape = a.clone();
    for (int back = 1; back <= b.length; back++) {
      long extent = b[b.length - back];
      if (shape[a.length - back] == 1) shape[a.length - back] = extent;
      else if (extent != 1 && extent != shape[a.length - back]) return null;
    }
    return shape;
  }

  static void requireSameDevice(Tensor a, Tensor b) {
    if (!a.device().equals(b.device()))
      throw new IllegalArgumentException(
          "%s is on %s, but %s is on %s. Move one with copyTo(device)"
              .formatted(a.signature(), a.device().name(), b.signature(), b.device().name()));
  }

  static void requireRank(String function, Tensor x, int rank) {
    if (x.rank() != rank) throw mismatch(function + " takes a tensor of rank " + rank, x);
  }

  static void requireMatrices(String function, Tensor x) {
    if (x.rank() < 2) throw mismatch(function + " takes a matrix or a batch of them", x);
  }

  static void requireIntegers(String role, Tensor x) {
    if (!x.type().isInteger()) throw mismatch("The " + role + " must be integers", x);
  }

  static IllegalArgumentException mismatch(String problem, Tensor... operands) {
    return new IllegalArgumentException(
        Stream.of(operands)
            .map(Tensor::signature)
            .collect(Collectors.joining(" and ", problem + ": got ", "")));
  }
}
