package dev.weft.sparse.internal.ordering;

/** Gathers the vertices of a connected graph in small groups, along its heavy edges. */
final class Coarsening {
  private final Graph graph;
  private final int[] edgeWeights;
  private final int maxWeight;
  private final int[] groupOf;
  private final int[] groupWeights;

  /** Where a group's lone neighbours go: into it, and once it is full into one of their own. */
  private final int[] annexes;

  private int groups;

  private Coarsening(Graph graph, int[] edgeWeights, int maxWeight, Scratch scratch) {
    this.graph = graph;
    this.edgeWeights = edgeWeights;
    this.maxWeight = maxWeight;
    groupOf = scratch.filled(graph.size, -1);
    groupWeights = scratch.take(graph.size);
    annexes = scratch.take(graph.size);
  }

  /**
   * @param partners with how many of its free neighbours a vertex founds a group
   * @param first the vertex from which the others take their turns, upwards and then downwards
   */
  static Contraction of(Graph graph, int[] edgeWeights, int partners, int first, Scratch scratch) {
    int maxWeight =
        (int) Math.min(graph.totalWeight, (partners + 2L) * graph.totalWeight / graph.size);
    Coarsening groups = new Coarsening(graph, edgeWeights, maxWeight, scratch);
    for (int k = 0; k < graph.size; k++) {
      int vertex = first + k < graph.size ? first + k : graph.size - 1 - k;
      if (groups.groupOf[vertex] < 0) groups.place(vertex, partners);
    }
    double share = 2.5 * groups.groups / graph.size;
    return new Contraction(graph, edgeWeights, groups.groupOf, groups.groups, share, scratch);
  }

  private void place(int vertex, int partners) {
    int partner = strongest(vertex, /* free= */ true);
    if (partner < 0) {
      int near = groupOf[strongest(vertex, /* free= */ false)];
      if (!tryJoin(vertex, annexes[near])) annexes[near] = found(vertex);
      return;
    }
    int group = found(vertex);
    for (int k = 1; partner >= 0 && tryJoin(partner, group) && k < partners; k++)
      partner = strongest(vertex, /* free= */ true);
  }

  private int found(int vertex) {
    groupOf[vertex] = annexes[groups] = groups;
    groupWeights[groups] = graph.weights[vertex];
    return groups++;
  }

  private boolean tryJoin(int vertex, int group) {
    if (groupWeights[group] + graph.weights[vertex] > maxWeight) return false;
    groupWeights[group] += graph.weights[vertex];
    groupOf[vertex] = group;
    return true;
  }

  /** The first neighbour with the heaviest edge, or -1. It has no branch to mispredict. */
  private int strongest(int vertex, boolean free) {
    long best = -1;
    int any = free ? 0 : -1;
    for (int edge = graph.starts[vertex], end = graph.starts[vertex + 1]; edge < end; edge++) {
      int neighbour = graph.neighbours[edge];
      int taken = ~((groupOf[neighbour] | any) >> 31);
      int strength = edgeWeights.length == 0 ? 1 : edgeWeights[edge];
      long gain = (((long) (strength | taken) << 32) | (Integer.MAX_VALUE - neighbour)) - best;
      best += gain & ~(gain >> 63);
    }
    return best < 0 ? -1 : Integer.MAX_VALUE - (int) best;
  }
}
