package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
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

  /** A row of fine vertices for each group. */
  private final HostPattern members;

  private final Graph fine;
  private final int[] fineWeights;
  private int[] neighbours;

  /** Where each group was last listed as a neighbour. */
  private final int[] slots;

  Contraction(Graph fine, int[] fineWeights, int[] groupOf, int groups) {
    this.fine = fine;
    this.fineWeights = fineWeights;
    this.groupOf = groupOf;
    members = HostPattern.grouping(groupOf, groups);
    neighbours = new int[(int) (fine.edges() * Math.min(1, 1.7 * groups / fine.size))];
    edgeWeights = new int[neighbours.length];
    slots = HostIndices.filled(groups, -1);
    int[] starts = new int[groups + 1];
    int[] weights = new int[groups];
    for (int group = 0; group < groups; group++) contract(group, starts, weights);
    graph = new Graph(starts, neighbours, weights);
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
    return groups < 0.9 * graph.size ? new Contraction(graph, ONES, groupOf, groups) : null;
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
    for (int group : groups) {
      System.arraycopy(
          members.indices, members.starts[group], vertices, count, members.length(group));
      count += members.length(group);
    }
    return vertices;
  }

  private void contract(int group, int[] starts, int[] weights) {
    int start = starts[group];
    int count = start;
    int room = start + 1;
    for (int k = members.starts[group]; k < members.starts[group + 1]; k++)
      room += fine.degree(members.indices[k]);
    if (room > neighbours.length) {
      neighbours = Arrays.copyOf(neighbours, (int) Math.min(fine.edges() + 1, 2L * room));
      edgeWeights = Arrays.copyOf(edgeWeights, neighbours.length);
    }
    // Edges inside the group go to a spare slot.
    slots[group] = room - 1;
    for (int k = members.starts[group]; k < members.starts[group + 1]; k++) {
      int vertex = members.indices[k];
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
        edgeWeights[slot] += fineWeights.length == 0 ? 1 : fineWeights[edge];
      }
    }
    edgeWeights[room - 1] = 0;
    slots[group] = -1;
    starts[group + 1] = count;
  }
}
