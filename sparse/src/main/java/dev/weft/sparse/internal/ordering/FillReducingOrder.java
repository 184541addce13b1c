package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.ordering.MinimumFill.Score;
import dev.weft.sparse.internal.pattern.HostIndices;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Orders a symmetric matrix so that its factor has few entries. Minimum fill is best for circuits
 * and networks, and nested dissection for meshes. Where neither is sure to win, both are tried.
 */
public final class FillReducingOrder {
  /** Up to this many edges, minimum fill takes too little time to leave untried. */
  private static final int FEW_EDGES = 100_000;

  /** A chain of this many columns is no burden. */
  private static final int SHORT_CHAIN = 1000;

  /** What a GPU could compute while it waits for one column of a chain. */
  private static final double FLOPS_PER_LINK = 1e7;

  private FillReducingOrder() {}

  /**
   * The vertex to eliminate at each step. The arrays are only read.
   *
   * @param starts where each vertex's neighbours start, followed by their number
   * @param neighbours each edge once from both of its ends, in any order, without the diagonal
   */
  public static int[] of(int n, int[] starts, int[] neighbours, Goal goal) {
    return of(new Graph(starts, neighbours, HostIndices.filled(n, 1)), goal);
  }

  static int[] of(Graph graph, Goal goal) {
    return switch (goal) {
      case LITTLE_FILL -> choose(graph, /* avoidsChains= */ false, Score.FILL);
      case LEAST_FILL -> choose(graph, /* avoidsChains= */ false, Score.values());
      case SHORT_CHAINS -> choose(graph, /* avoidsChains= */ true, Score.SHARED_FILL);
      case SHORTEST_CHAINS ->
          graph.edges() <= FEW_EDGES / 4 || hasEvenDegrees(graph)
              ? quickest(graph)
              : of(graph, Goal.SHORT_CHAINS);
    };
  }

  /** Dissection has the shorter chains, and is taken unless it may fill far more. */
  private static int[] quickest(Graph graph) {
    NestedDissection dissection = new NestedDissection(graph);
    int[] dissected = dissection.order();
    boolean large = graph.edges() > FEW_EDGES / 4;
    if (large && isMeshWaist(graph, dissection.firstCut())) return dissected;
    EliminationTree tree = new EliminationTree(graph, dissected);
    if (large && tree.flops() <= 2 * cheapFlops(graph)) return dissected;
    int[] greedy = minimumFill(graph, Score.SHARED_FILL).order();
    return gpuFlops(tree) <= gpuFlops(new EliminationTree(graph, greedy)) ? dissected : greedy;
  }

  private static double gpuFlops(EliminationTree tree) {
    return tree.flops() + FLOPS_PER_LINK * tree.height();
  }

  private static int[] choose(Graph graph, boolean avoidsChains, Score... scores) {
    NestedDissection dissection = null;
    if (graph.edges() > FEW_EDGES && hasEvenDegrees(graph)) {
      dissection = new NestedDissection(graph);
      if (isMeshWaist(graph, dissection.waist())) return dissection.order();
    }

    int[] greedy =
        Stream.of(scores)
            .parallel()
            .map(score -> minimumFill(graph, score))
            .min(Comparator.comparingDouble(MinimumFill::entries))
            .orElseThrow()
            .order();
    EliminationTree tree = new EliminationTree(graph, greedy);
    int height = avoidsChains ? tree.height() : 0;
    boolean isChain = height > Math.max(SHORT_CHAIN, graph.size / 8);
    if (!isChain && tree.flops() <= cheapFlops(graph)) return greedy;

    int[] dissected = (dissection == null ? new NestedDissection(graph) : dissection).order();
    EliminationTree other = new EliminationTree(graph, dissected);
    boolean cutsChain = isChain && other.height() < height / 8;
    return cutsChain || other.entries() < tree.entries() ? dissected : greedy;
  }

  /**
   * Up to this many flops, dissection gains little or nothing: they are few for each entry of the
   * matrix, and no more than a flat mesh of its size takes.
   */
  private static double cheapFlops(Graph graph) {
    double weight = (double) graph.totalWeight / Math.max(1, graph.size);
    double entries = weight * weight * (graph.edges() + graph.size);
    return Math.min(150 * entries, 50 * Math.pow(graph.totalWeight, 1.5));
  }

  /** That of a network is narrower, a band's is less than a row, and a random graph's is wider. */
  private static boolean isMeshWaist(Graph graph, int waist) {
    return waist >= Math.sqrt(graph.totalWeight) / 2
        && waist >= 4.0 * graph.edges() / graph.size
        && waist <= 6 * Math.pow(graph.totalWeight, 2.0 / 3);
  }

  /** Whether the degrees' deviation is less than their mean, as it is not in a graph with hubs. */
  private static boolean hasEvenDegrees(Graph graph) {
    double squares = 0;
    for (int vertex = 0; vertex < graph.size; vertex++)
      squares += (double) graph.degree(vertex) * graph.degree(vertex);
    return squares * graph.size < 2.0 * graph.edges() * graph.edges();
  }

  private static MinimumFill minimumFill(Graph graph, Score score) {
    int[][] lists = new int[graph.size][];
    Arrays.setAll(lists, graph::neighboursOf);
    return new MinimumFill(lists, graph.weights.clone(), graph.size, score);
  }
}
