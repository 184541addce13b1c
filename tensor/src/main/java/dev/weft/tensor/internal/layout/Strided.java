package dev.weft.tensor.internal.layout;

import dev.weft.DeviceArray;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where the elements of a view lie in its source, counted in row-major order. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and compared by content.
public record Strided(long[] shape, long[] strides, long offset) {
  public static Strided dense(long[] shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= shape[axis];
    }
    return new Strided(shape, strides, 0);
  }

  /** Where an array's elements lie in its {@linkplain DeviceArray#span span}. */
  public static Strided of(DeviceArray<?> array) {
    long[] strides = new long[array.rank()];
    Arrays.setAll(strides, array::stride);
    return new Strided(array.shape(), strides, 0);
  }

  public static Strided line(long extent, long stride) {
    return new Strided(new long[] {extent}, new long[] {stride}, 0);
  }

  /** These axes and then the other's, with the sum of both positions. */
  public Strided then(Strided other) {
    return new Strided(
        Extents.append(shape, other.shape),
        Extents.append(strides, other.strides),
        offset + other.offset);
  }

  public int rank() {
    return shape.length;
  }

  public long size() {
    return Extents.size(shape);
  }

  public Strided permute(int[] axes) {
    return new Strided(Extents.pick(shape, axes), Extents.pick(strides, axes), offset);
  }

  public Strided slice(int axis, long first, long count, long step) {
    return new Strided(
        Extents.with(shape, axis, count),
        Extents.with(strides, axis, count > 1 ? strides[axis] * step : strides[axis]),
        count > 0 ? offset + first * strides[axis] : offset);
  }

  public Strided remove(int axis) {
    return new Strided(
        Extents.splice(shape, axis, axis + 1), Extents.splice(strides, axis, axis + 1), offset);
  }

  public Strided insert(int axis, long extent, long stride) {
    return new Strided(
        Extents.splice(shape, axis, axis, extent),
        Extents.splice(strides, axis, axis, stride),
        offset);
  }

  /** Repeats along new first axes, and along those of extent 1. */
  public Strided broadcast(long[] target) {
    long[] repeated = new long[target.length];
    int added = target.length - rank();
    for (int axis = 0; axis < rank(); axis++)
      repeated[added + axis] = shape[axis] == 1 ? 0 : strides[axis];
    return new Strided(target, repeated, offset);
  }

  /** The same elements in another shape, or null if no strides describe that. */
  public @Nullable Strided reshape(long[] target) {
    if (size() == 0 || isIdentity()) return dense(target);
    if (Arrays.equals(shape, target)) return this;
    Strided runs = merged();
    long[] split = new long[target.length];
    int run = runs.rank();
    long left = 1;
    long stride = 1;
    for (int axis = target.length - 1; axis >= 0; axis--) {
      if (left == 1 && target[axis] > 1) {
        run--;
        left = runs.shape[run];
        stride = runs.strides[run];
      }
      if (left % target[axis] != 0) return null;
      split[axis] = stride;
      stride *= target[axis];
      left /= target[axis];
    }
    return new Strided(target, split, offset);
  }

  /** The same order of elements with the fewest axes. */
  public Strided merged() {
    int runs = mergedRank();
    if (runs == rank()) return this;
    long[] extents = new long[runs];
    long[] steps = new long[runs];
    int count = 0;
    for (int axis = 0; axis < rank(); axis++) {
      if (shape[axis] == 1) continue;
      if (count > 0 && steps[count - 1] == strides[axis] * shape[axis])
        extents[count - 1] *= shape[axis];
      else extents[count++] = shape[axis];
      steps[count - 1] = strides[axis];
    }
    return new Strided(extents, steps, offset);
  }

  public int mergedRank() {
    int count = 0;
    long step = 0;
    for (int axis = 0; axis < rank(); axis++) {
      if (shape[axis] == 1) continue;
      if (count == 0 || step != strides[axis] * shape[axis]) count++;
      step = strides[axis];
    }
    return count;
  }

  /** Whether all places along an axis are the same one. */
  public boolean repeats(int axis) {
    return shape[axis] == 1 || strides[axis] == 0;
  }

  /** Whether it has some element more than once, by a stride of zero. */
  public boolean isBroadcast() {
    for (int axis = 0; axis < rank(); axis++) {
      if (shape[axis] > 1 && strides[axis] == 0) return true;
    }
    return false;
  }

  /** The axis whose neighbours lie nearest to each other, or the last if it is a broadcast. */
  public int fastestAxis() {
    int fastest = rank() - 1;
    for (int axis = rank() - 2; axis >= 0 && !isBroadcast(); axis--) {
      if (shape[axis] > 1
          && (shape[fastest] == 1 || Math.abs(strides[axis]) < Math.abs(strides[fastest])))
        fastest = axis;
    }
    return fastest;
  }

  /** These axes, from the one whose neighbours lie farthest apart to the nearest. */
  public int[] bySpacing(int[] axes) {
    return IntStream.of(axes)
        .boxed()
        .sorted(Comparator.comparingLong(axis -> -Math.abs(strides[axis])))
        .mapToInt(axis -> axis)
        .toArray();
  }

  /**
   * The layout that reads this one at the positions of a transposition of all its elements. Null if
   * the other is no such thing, or no strides describe the two.
   */
  public @Nullable Strided transposedBy(Strided other) {
    int[] order = other.bySpacing(Extents.others(other.rank(), new int[0]));
    Strided sorted = other.permute(order);
    Strided split = sorted.isIdentity() && other.size() == size() ? reshape(sorted.shape) : null;
    if (split == null) return null;
    int[] back = new int[order.length];
    for (int axis = 0; axis < order.length; axis++) back[order[axis]] = axis;
    return split.permute(back);
  }

  /** Seen as matrices of this shape, the distance between their rows. Null if that varies. */
  public @Nullable Long strideOf(long rows, long columns) {
    long after = 1;
    for (int axis = rank() - 1; axis >= 0; after *= shape[axis--]) {
      if (columns % after == 0 && after * shape[axis] % (rows * columns) == 0)
        return strides[axis] * (columns / after);
    }
    return null;
  }

  /** Whether each element lies at its own index. */
  public boolean isIdentity() {
    long dense = 1;
    for (int axis = rank() - 1; axis >= 0; axis--) {
      if (shape[axis] != 1 && strides[axis] != dense) return false;
      dense *= shape[axis];
    }
    return offset == 0;
  }

  /** The greatest power of two such that runs of as many elements lie side by side, and aligned. */
  public long alignedRun() {
    Strided runs = merged();
    int last = runs.rank() - 1;
    if (last < 0 || runs.strides[last] != 1) return 1;
    long multiples = offset | runs.shape[last];
    for (int axis = 0; axis < last; axis++) multiples |= runs.strides[axis];
    return Long.lowestOneBit(multiples);
  }

  /** The greatest position. */
  public long last() {
    long last = offset;
    for (int axis = 0; axis < rank(); axis++)
      last += Math.max(0, strides[axis] * (shape[axis] - 1));
    return last;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Strided that
        && offset == that.offset
        && Arrays.equals(shape, that.shape)
        && Arrays.equals(strides, that.strides);
  }

  @Override
  public int hashCode() {
    return Objects.hash(offset, Arrays.hashCode(shape), Arrays.hashCode(strides));
  }
}
