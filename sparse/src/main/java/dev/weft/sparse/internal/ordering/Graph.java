package dev.weft.sparse.internal.ordering;

import java.util.Arrays;

/**
 * An undirected graph without loops or repeated edges, in which a vertex stands for as many columns
 * as its weight. Nobody writes its arrays, which may have room to spare.
 */
final class Graph {
  final int size;
  final int[] starts;
  final int[] neighbours;
  final int[] weights;
  final int totalWeight;

  Graph(int[] starts, int[] neighbours, int[] weights) {
    this(weights.length, starts, neighbours, weights);
  }

  Graph(int size, int[] starts, int[] neighbours, int[] weights) {
    this.size = size;
    this.starts = starts;
    this.neighbours = neighbours;
    this.weights = weights;
    int total = 0;
    for (int vertex = 0; vertex < size; vertex++) total += weights[vertex];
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
   * The graph of a stretch of an order, numbered from its start.
   *
   * @param places where its vertices and their neighbours are in the order
   */
  Graph induced(int[] order, int[] places, int first, int count, Scratch scratch) {
    int[] newStarts = scratch.take(count + 1);
    int[] newWeights = scratch.take(count);
    int room = 0;
    for (int k = 0; k < count; k++) {
      newWeights[k] = weights[order[first + k]];
      room += degree(order[first + k]);
    }
    int[] kept = scratch.take(room);
    newStarts[0] = 0;
    for (int k = 0; k < count; k++) {
      int vertex = order[first + k];
      int next = newStarts[k];
      for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
        int place = places[neighbours[edge]] - first;
        kept[next] = place;
        next += ((place - count) & ~place) >>> 31;
      }
      newStarts[k + 1] = next;
    }
    return new Graph(count, newStarts, kept, newWeights);
  }
}
