package dev.weft.sparse.internal.ordering;

/** A breadth-first search: the vertices that a root reaches, by their distance from it. */
final class Levels {
  /** The vertices in the order in which they were reached. */
  final int[] queue;

  /** One more than each vertex's distance from its root, or zero if it is not reached. */
  final int[] depths;

  int reached;

  private final Graph graph;

  Levels(Graph graph, int root, Scratch scratch) {
    this.graph = graph;
    queue = scratch.take(graph.size + 1);
    depths = scratch.filled(graph.size, 0);
    search(root);
  }

  /** Adds the component of a vertex that is not reached yet. */
  void search(int root) {
    depths[root] = 1;
    queue[reached] = root;
    for (int next = reached++; next < reached; next++) visit(queue[next]);
  }

  int farthest() {
    return queue[reached - 1];
  }

  private void visit(int vertex) {
    int[] neighbours = graph.neighbours;
    int depth = depths[vertex] + 1;
    int count = reached;
    for (int edge = graph.starts[vertex], end = graph.starts[vertex + 1]; edge < end; edge++) {
      int neighbour = neighbours[edge];
      // Without a branch, which would go either way at random.
      int old = depths[neighbour];
      int isNew = (old - 1) >>> 31;
      depths[neighbour] = old | (depth & -isNew);
      queue[count] = neighbour;
      count += isNew;
    }
    reached = count;
  }
}
