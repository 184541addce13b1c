package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.pattern.HostIndices;
import java.util.Arrays;

/** Orders a symmetric matrix so that its factor has few entries. */
public final class FillReducingOrder {
  private FillReducingOrder() {}

  /**
   * The vertex to eliminate at each step. The arrays are only read.
   *
   * @param starts where each vertex's neighbours start, followed by their number
   * @param neighbours each edge once from both of its ends, in any order, without the diagonal
   */
  public static int[] of(int n, int[] starts, int[] neighbours) {
    int[][] lists = new int[n][];
    Arrays.setAll(lists, v -> Arrays.copyOfRange(neighbours, starts[v], starts[v + 1]));
    return new MinimumFill(lists, HostIndices.filled(n, 1), MinimumFill.Score.SHARED_FILL).order();
  }
}
