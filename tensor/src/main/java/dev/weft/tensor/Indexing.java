package dev.weft.tensor;

import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.IndexedSums;

/** Gathers and scatters by tensors of positions, which are checked as {@link Index#of} says. */
public final class Indexing {
  private Indexing() {}

  /**
   * The parts at these integer positions along an axis. It is lazy. In the result's shape, the axes
   * of {@code positions} replace that axis.
   */
  public static Tensor take(Tensor x, Tensor positions, int axis) {
    return new Tensor(IndexOps.take(x.value, positions.value, axis));
  }

  /**
   * For each line along an axis, the elements at the positions in the same line of a tensor of the
   * same rank, such as those that {@link Sorting#argSort} gives. It is lazy, and has the length of
   * {@code positions} along the axis.
   */
  public static Tensor takeAlongAxis(Tensor x, Tensor positions, int axis) {
    return new Tensor(IndexOps.takeAlongAxis(x.value, positions.value, axis));
  }

  /**
   * Writes values into {@code x}, at the places that {@link #takeAlongAxis} reads. They are cast
   * and broadcast as in {@link Tensor#set(Tensor, Index...)}.
   *
   * @throws IllegalStateException if a tape tracks {@code x} or the values
   */
  public static void putAlongAxis(Tensor x, Tensor positions, Tensor values, int axis) {
    IndexOps.putAlongAxis(x.value, positions.value, values.value, axis);
  }

  /**
   * A new tensor like {@code x}, with values added at the places that {@link Tensor#get(Index...)}
   * reads. Values for the same place add up, in no fixed order. The result has the common type of
   * {@code x} and the values, and both can have a gradient.
   *
   * @param values broadcast to the shape of {@code x.get(indices)}
   */
  public static Tensor addAt(Tensor x, Tensor values, Index... indices) {
    return new Tensor(IndexedSums.addAt(x.value, values.value, Index.subscripts(indices)));
  }

  /** Like {@link #addAt}, at the places that {@link #takeAlongAxis} reads. */
  public static Tensor addAlongAxis(Tensor x, Tensor positions, Tensor values, int axis) {
    return new Tensor(IndexedSums.addAlongAxis(x.value, positions.value, values.value, axis));
  }

  /**
   * A vector of the i64 row-major positions of the elements that are not zero. It waits for the
   * device to count them.
   */
  public static Tensor nonZero(Tensor x) {
    return new Tensor(IndexOps.nonZero(x.value));
  }
}
