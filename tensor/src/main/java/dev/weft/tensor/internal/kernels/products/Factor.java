package dev.weft.tensor.internal.kernels.products;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.Strided;

/**
 * One side of a batch of products. Each matrix has lines, which are rows on the left and columns on
 * the right, and a depth that is summed over.
 *
 * @param elements a load from memory, or a prologue that computes them
 */
public record Factor(ElementType type, Program elements, Axes axes) {
  /** What a thread loads at once, and what the rows of a matrix start at for tiles. */
  static final int CHUNK_BYTES = 16;

  /**
   * An element lies at the sum of three positions. Each can have several axes, as the windows of a
   * convolution do.
   */
  public record Axes(Strided matrices, Strided lines, Strided depths) {
    /** From a layout with just these three axes. */
    public static Axes of(Strided layout) {
      return new Axes(
          layout.remove(2).remove(1),
          Strided.line(layout.shape()[1], layout.strides()[1]),
          Strided.line(layout.shape()[2], layout.strides()[2]));
    }

    public Axes transposed() {
      return new Axes(matrices, /* lines= */ depths, /* depths= */ lines);
    }
  }

  public int batch() {
    return (int) axes.matrices.size();
  }

  int lines() {
    return (int) axes.lines.size();
  }

  int depth() {
    return (int) axes.depths.size();
  }

  /** Whether neighbours in depth lie nearer to each other than neighbouring lines. */
  boolean runsAlongDepth() {
    return distance(axes.depths) <= distance(axes.lines);
  }

  private static long distance(Strided part) {
    Strided runs = part.merged();
    return runs.rank() == 0 ? Long.MAX_VALUE : Math.abs(runs.strides()[runs.rank() - 1]);
  }

  /** The most elements that a thread loads at once. */
  int chunk() {
    return Math.min(8, CHUNK_BYTES / type.bytes());
  }

  int depthRun() {
    return run(axes.lines, axes.depths);
  }

  int lineRun() {
    return run(axes.depths, axes.lines);
  }

  /** How many neighbours along the last part one aligned load can take, anywhere. */
  private int run(Strided other, Strided part) {
    long aligned = axes.matrices.then(other).then(part).alignedRun();
    return (int) Long.lowestOneBit(chunk() | part.size() | aligned);
  }
}
