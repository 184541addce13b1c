package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.pattern.HostIndices;
import java.util.Arrays;

/**
 * An undirected graph without loops or repeated edges, in which a vertex stands for as many columns
 * as its weight. Nobody writes its arrays, and those of the edges may have room to spare.
 */
final class Graph {
  final int size;
  final int[] starts;
  final int[] neighbours;
  final int[] weights;
  final int totalWeight;

  Graph(int[] starts, int[] neighbours, int[] weights) {
    this.starts = starts;
    this.neighbours = neighbours;
    this.weights = weights;
    size = weights.length;
    int total = 0;
    for (int weight : weights) total += weight;
    totalWeight = total;
  }

  /** Each edge counts from both of its ends. */
  int edges() {
    return starts[size];
  }

  int degree(int vertex) {
    return starts[vertex + 1] - starts[vertex];
  }

  /** A copy. */
  int[] neighboursOf(int vertex) {
    return Arrays.copyOfRange(neighbours, starts[vertex], starts[vertex + 1]);
  }

  /**
   * The graph of some vertices, numbered as they are listed.
   *
   * @param places each listed vertex's place in the list, and -1 for their other neighbours
   */
  Graph induced(int[] vertices, int[] places) {
    int room = 0;
    for (int vertex : vertices) room += degree(vertex);
    int[] newStarts = new int[vertices.length + 1];
    int[] kept = new int[room];
    for (int k = 0; k < vertices.length; k++)
      newStarts[k + 1] = copyNeighbours(vertices[k], places, kept, newStarts[k]);
    return new Graph(newStarts, kept, HostIndices.pick(weights, vertices));
  }

  private int copyNeighbours(int vertex, int[] places, int[] kept, int count) {
    for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
      int place = places[neighbours[edge]];
      kept[count] = place;
      count += place < 0 ? 0 : 1;
    }
    return count;
  }
}
