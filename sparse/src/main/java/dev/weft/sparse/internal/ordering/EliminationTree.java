package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.pattern.HostIndices;
import java.util.Arrays;

/**
 * The shape of a Cholesky factor under an order, found in about the time that it takes to read the
 * graph. Column k of the factor is the vertex {@code order[k]}, and all arrays here number columns
 * that way.
 */
public final class EliminationTree {
  /** The row of each column's first entry below the diagonal, or -1 for a root. */
  public final int[] parents;

  /** The columns, with each subtree together, and its children ascending before its root. */
  public final int[] postorder;

  /** The entries in each column of the factor, with the diagonal. */
  public final int[] counts;

  private long entries;
  private double flops;

  /**
   * The tree of a graph, whose arrays are only read.
   *
   * @param starts where each vertex's neighbours start, followed by their number
   * @param neighbours each edge from both of its ends, in any order
   * @param order the vertex that is eliminated at each step
   */
  public static EliminationTree of(int n, int[] starts, int[] neighbours, int[] order) {
    return new EliminationTree(new Graph(starts, neighbours, HostIndices.filled(n, 1)), order);
  }

  /** A vertex stands for as many columns as its weight. Its count is that of the first of them. */
  EliminationTree(Graph graph, int[] order) {
    int[] columnOf = HostIndices.inverse(order);
    parents = parents(graph.starts, graph.neighbours, order, columnOf);
    postorder = postorder(parents);
    int[] columnWeights = HostIndices.pick(graph.weights, order);
    counts = counts(graph.starts, graph.neighbours, columnWeights, order, columnOf);
    for (int column = 0; column < order.length; column++) {
      for (int k = 0; k < columnWeights[column]; k++) {
        long count = (long) counts[column] - k;
        entries += count;
        flops += (double) (count * count);
      }
    }
  }

  /** The entries of the factor, with the diagonal. */
  public long entries() {
    return entries;
  }

  /** The sum of the counts' squares: the multiplications and additions of a factorization. */
  public double flops() {
    return flops;
  }

  /** The most columns on a path from a leaf to a root. */
  int height() {
    int[] depths = new int[parents.length];
    int height = 0;
    for (int column = parents.length - 1; column >= 0; column--) {
      depths[column] = parents[column] < 0 ? 1 : depths[parents[column]] + 1;
      height = Math.max(height, depths[column]);
    }
    return height;
  }

  /** Liu's method: each row climbs from its entries to their roots, and shortens those paths. */
  private static int[] parents(int[] starts, int[] neighbours, int[] order, int[] columnOf) {
    int[] parents = HostIndices.filled(order.length, -1);
    int[] ancestors = HostIndices.filled(order.length, Integer.MAX_VALUE);
    for (int row = 0; row < order.length; row++) {
      for (int edge = starts[order[row]]; edge < starts[order[row] + 1]; edge++) {
        int column = columnOf[neighbours[edge]];
        while (column < row) {
          int next = ancestors[column];
          ancestors[column] = row;
          if (next > row) parents[column] = row;
          column = next;
        }
      }
    }
    return parents;
  }

  private static int[] postorder(int[] parents) {
    int n = parents.length;
    int[] sizes = HostIndices.filled(n, 1);
    for (int column = 0; column < n; column++)
      if (parents[column] >= 0) sizes[parents[column]] += sizes[column];
    // Each subtree's room is given out from its end.
    int[] ends = new int[n];
    int[] postorder = new int[n];
    int free = n;
    for (int column = n - 1; column >= 0; column--) {
      int parent = parents[column];
      ends[column] = (parent < 0 ? free : ends[parent]) - 1;
      postorder[ends[column]] = column;
      if (parent < 0) free -= sizes[column];
      else ends[parent] -= sizes[column];
    }
    return postorder;
  }

  /**
   * After Gilbert, Ng and Peyton. A row of the factor is the union of the paths from the matrix's
   * entries up to the diagonal. It is added at each entry, and taken away where two paths that
   * follow each other meet and above the diagonal, so that a count is the sum over a subtree.
   */
  private int[] counts(int[] starts, int[] neighbours, int[] weights, int[] order, int[] columnOf) {
    int[] counts = new int[order.length];
    int[] latest = HostIndices.filled(order.length, -1);
    int[] ancestors = new int[order.length];
    Arrays.setAll(ancestors, column -> column);
    for (int column : postorder) {
      if (latest[column] < 0) counts[column] += weights[column];
      for (int edge = starts[order[column]]; edge < starts[order[column] + 1]; edge++) {
        int row = columnOf[neighbours[edge]];
        if (row <= column) continue;
        counts[column] += weights[row];
        if (latest[row] >= 0) counts[root(ancestors, latest[row])] -= weights[row];
        latest[row] = column;
      }
      if (parents[column] < 0) continue;
      counts[parents[column]] += counts[column] - weights[column];
      ancestors[column] = parents[column];
    }
    return counts;
  }

  private static int root(int[] ancestors, int column) {
    while (ancestors[column] != column) {
      ancestors[column] = ancestors[ancestors[column]];
      column = ancestors[column];
    }
    return column;
  }
}
