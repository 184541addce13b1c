package dev.weft.sparse.internal.ordering;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A smaller graph, each of whose vertices is a group of those of a finer one. */
final class Contraction {
  /** Edge weights that are all one. */
  static final int[] ONES = {};

  final Graph graph;

  /** How many edges of the finest graph each edge stands for. */
  int[] edgeWeights;

  /** The group of each fine vertex. */
  final int[] groupOf;

  /** Each group's members are a list that ends in -1. */
  private final int[] firsts;

  private final int[] nexts;
  private final Graph fine;
  private final int[] fineWeights;
  private int[] neighbours;

  /** Where each group was last listed as a neighbour. */
  private final int[] slots;

  /**
   * @param share a guess at the share of the edges that will remain
   */
  Contraction(
      Graph fine, int[] fineWeights, int[] groupOf, int groups, double share, Scratch scratch) {
    this.fine = fine;
    this.fineWeights = fineWeights;
    this.groupOf = groupOf;
    firsts = scratch.filled(groups, -1);
    nexts = scratch.take(fine.size);
    for (int vertex = fine.size - 1; vertex >= 0; vertex--) {
      nexts[vertex] = firsts[groupOf[vertex]];
      firsts[groupOf[vertex]] = vertex;
    }
    int room = (int) (fine.edges() * Math.min(1, share)) + 1;
    neighbours = scratch.take(room);
    edgeWeights = scratch.take(room);
    slots = scratch.filled(groups, -1);
    int[] starts = scratch.take(groups + 1);
    int[] weights = scratch.filled(groups, 0);
    starts[0] = 0;
    for (int group = 0; group < groups; group++) contract(group, starts, weights);
    graph = new Graph(groups, starts, neighbours, weights);
  }

  /**
   * Merges neighbours that have the same other neighbours, as the unknowns at one node of a mesh
   * do. Null if there are few. Equal hashes count as proof, since a mistake would only add fill.
   */
  static @Nullable Contraction ofTwins(Graph graph) {
    long[] hashes = new long[graph.size];
    int[] groupOf = new int[graph.size];
    int groups = 0;
    for (int vertex = 0; vertex < graph.size; vertex++) {
      int twin = earlierTwin(graph, vertex, hashes);
      groupOf[vertex] = twin < 0 ? groups++ : groupOf[twin];
    }
    if (groups >= 0.9 * graph.size) return null;
    double share = (double) groups / graph.size;
    return new Contraction(graph, ONES, groupOf, groups, share * share, new Scratch());
  }

  private static int earlierTwin(Graph graph, int vertex, long[] hashes) {
    long hash = hash(vertex);
    for (int edge = graph.starts[vertex]; edge < graph.starts[vertex + 1]; edge++)
      hash += hash(graph.neighbours[edge]);
    // Odd, and so unlike those that are still to come.
    hashes[vertex] = hash | 1;
    for (int edge = graph.starts[vertex]; edge < graph.starts[vertex + 1]; edge++)
      if (hashes[graph.neighbours[edge]] == hashes[vertex]) return graph.neighbours[edge];
    return -1;
  }

  private static long hash(int vertex) {
    long bits = (vertex + 1L) * 0x9E3779B97F4A7C15L;
    return (bits ^ (bits >>> 29)) * bits;
  }

  /** The fine vertices, group by group. */
  int[] expanded(int[] groups) {
    int[] vertices = new int[fine.size];
    int count = 0;
    for (int group : groups)
      for (int vertex = firsts[group]; vertex >= 0; vertex = nexts[vertex])
        vertices[count++] = vertex;
    return vertices;
  }

  private void contract(int group, int[] starts, int[] weights) {
    int start = starts[group];
    int count = start;
    int room = start + 1;
    for (int vertex = firsts[group]; vertex >= 0; vertex = nexts[vertex])
      room += fine.degree(vertex);
    if (room > Math.min(neighbours.length, edgeWeights.length)) {
      neighbours = Arrays.copyOf(neighbours, (int) Math.min(fine.edges() + 1, 2L * room));
      edgeWeights = Arrays.copyOf(edgeWeights, neighbours.length);
    }
    // Edges inside the group go to a spare slot.
    slots[group] = room - 1;
    for (int vertex = firsts[group]; vertex >= 0; vertex = nexts[vertex]) {
      weights[group] += fine.weights[vertex];
      for (int edge = fine.starts[vertex], end = fine.starts[vertex + 1]; edge < end; edge++) {
        int neighbour = groupOf[fine.neighbours[edge]];
        int slot = slots[neighbour];
        // A slot before the row's start is stale. No branch asks, as it would go either way.
        int isNew = (slot - start) >> 31;
        slot += (count - slot) & isNew;
        count -= isNew;
        slots[neighbour] = slot;
        neighbours[slot] = neighbour;
        edgeWeights[slot] =
            (edgeWeights[slot] & ~isNew) + (fineWeights.length == 0 ? 1 : fineWeights[edge]);
      }
    }
    slots[group] = -1;
    starts[group + 1] = count;
  }
}
