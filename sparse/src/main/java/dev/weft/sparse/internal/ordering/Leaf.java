package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.ordering.MinimumFill.Score;
import java.util.Arrays;

/**
 * A part that is not dissected further. It is ordered by minimum fill, together with its halo: the
 * neighbours that it has in the separators around it, where much of its fill lands.
 */
final class Leaf {
  /** The leaf's vertices and then its halo, with a hash table of their places. */
  private final int[] vertices;

  private final int[] table;
  private final int mask;
  private int count;

  private Leaf(int room, Scratch scratch) {
    vertices = scratch.take(room);
    mask = 4 * Integer.highestOneBit(room) - 1;
    table = scratch.filled(mask + 1, -1);
  }

  /** Rearranges a stretch of the order. */
  static void order(Graph graph, int[] order, int first, int size, Scratch scratch) {
    long room = size;
    for (int k = 0; k < size; k++) room += graph.degree(order[first + k]);
    Leaf leaf = new Leaf((int) Math.min(room, graph.size), scratch);
    for (int k = 0; k < size; k++) leaf.placeOf(order[first + k]);
    int[][] lists = leaf.lists(graph, size, scratch);
    int[] weights = new int[leaf.count];
    for (int k = 0; k < leaf.count; k++) weights[k] = graph.weights[leaf.vertices[k]];
    int[] places = new MinimumFill(lists, weights, size, Score.SHARED_FILL).order();
    for (int k = 0; k < size; k++) order[first + k] = leaf.vertices[places[k]];
  }

  /** The halo has only its edges into the leaf. */
  private int[][] lists(Graph graph, int size, Scratch scratch) {
    int[][] lists = new int[size][];
    for (int k = 0; k < size; k++) {
      lists[k] = graph.neighboursOf(vertices[k]);
      for (int i = 0; i < lists[k].length; i++) lists[k][i] = placeOf(lists[k][i]);
    }
    int[] degrees = scratch.filled(count, 0);
    for (int[] list : lists) for (int other : list) degrees[other]++;
    lists = Arrays.copyOf(lists, count);
    for (int k = size; k < count; k++) lists[k] = new int[degrees[k]];
    for (int k = 0; k < size; k++)
      for (int other : lists[k]) if (other >= size) lists[other][--degrees[other]] = k;
    return lists;
  }

  private int placeOf(int vertex) {
    int slot = (vertex * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(mask);
    while (table[slot] >= 0 && vertices[table[slot]] != vertex) slot = (slot + 1) & mask;
    if (table[slot] < 0) {
      table[slot] = count;
      vertices[count++] = vertex;
    }
    return table[slot];
  }
}
