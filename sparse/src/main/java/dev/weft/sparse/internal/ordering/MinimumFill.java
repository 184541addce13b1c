package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.pattern.HostIndices;
import java.util.Arrays;

/**
 * Orders the nodes of a graph for elimination, always taking the one that is estimated to add the
 * least fill. An eliminated node stays in the graph as a clique, which stands for all the edges
 * between its members, and nodes with the same neighbours are merged.
 */
final class MinimumFill {
  /** How a node is rated. None is best on every graph. */
  enum Score {
    FILL,
    DEGREE,
    /** Favours merged nodes, which remove several columns for their fill. */
    SHARED_FILL
  }

  private static final int[] NONE = {};

  private final Score score;

  /** For a node, its cliques and then its neighbours. For a clique, its members. */
  private final int[][] lists;

  private final int[] lengths;
  private final int[] cliqueCounts;

  /** The columns that a node stands for; zero once it is gone. */
  private final int[] weights;

  /** The weight of a clique's members; zero once it is absorbed. */
  private final int[] cliqueWeights;

  /** The weight of a clique's members that are not in the newest clique. */
  private final int[] outside;

  private final int[] degrees;
  private final int[] nextMerged;
  private final int[] lastMerged;
  private final int[] buckets;
  private final int[] nextInBucket;
  private final int[] hashes;
  private final long[] marks;
  private final int[] members;
  private final IndexHeap candidates;
  private final int[] order;
  private int ordered;
  private long mark;
  private int remainingWeight;
  private double entries;

  /**
   * It takes over the arrays. The graph is undirected, without loops or repeated edges.
   *
   * @param count the nodes to order. The others are a halo, which is eliminated at some later time
   */
  MinimumFill(int[][] neighbours, int[] weights, int count, Score score) {
    int n = weights.length;
    this.score = score;
    this.weights = weights;
    lists = neighbours;
    lengths = new int[n];
    cliqueCounts = new int[n];
    cliqueWeights = new int[n];
    outside = new int[n];
    degrees = new int[n];
    nextMerged = HostIndices.filled(n, -1);
    lastMerged = new int[n];
    buckets = HostIndices.filled(n, -1);
    nextInBucket = new int[n];
    hashes = new int[n];
    marks = new long[n];
    members = new int[n];
    candidates = new IndexHeap(count);
    order = new int[count];
    start();
    while (!candidates.isEmpty()) eliminate(candidates.removeLeast());
  }

  int[] order() {
    return order;
  }

  /** The entries of L and U in that order, without those of the dense nodes. */
  double entries() {
    return entries;
  }

  /** A node with more neighbours than this is dense. */
  static int denseDegree(int nodes) {
    return (int) Math.max(16, 10 * Math.sqrt(nodes));
  }

  /** Dense nodes go last at once, since every step would have to scan their lists. */
  private void start() {
    int n = weights.length;
    int last = order.length;
    for (int node = 0; node < order.length; node++) {
      if (lists[node].length > denseDegree(n)) {
        weights[node] = 0;
        order[--last] = node;
      }
    }
    for (int node = 0; node < n; node++) {
      if (weights[node] == 0) continue;
      lengths[node] = lists[node].length;
      lastMerged[node] = node;
      remainingWeight += weights[node];
      for (int neighbour : lists[node]) degrees[node] += weights[neighbour];
      rate(node, 0);
    }
  }

  private void eliminate(int pivot) {
    int pivotWeight = emit(pivot);
    int count = gatherMembers(pivot);
    measureOverlaps(count);
    for (int k = 0; k < count; k++) {
      int node = members[k];
      if (!prune(node, pivot)) {
        candidates.remove(node);
        pivotWeight += emit(node);
      }
    }
    for (int k = 0; k < count; k++) mergeTwins(hashes[members[k]]);

    int kept = 0;
    int weight = 0;
    for (int k = 0; k < count; k++) {
      weight += weights[members[k]];
      if (weights[members[k]] > 0) members[kept++] = members[k];
    }
    lists[pivot] = Arrays.copyOf(members, kept);
    cliqueWeights[pivot] = weight;
    entries += pivotWeight * (pivotWeight + 2.0 * weight);
    for (int node : lists[pivot]) {
      degrees[node] = Math.min(degrees[node] + weight, remainingWeight) - weights[node];
      rate(node, weight - weights[node]);
    }
  }

  private int emit(int node) {
    for (int merged = node; merged >= 0; merged = nextMerged[merged]) order[ordered++] = merged;
    int weight = weights[node];
    remainingWeight -= weight;
    weights[node] = 0;
    return weight;
  }

  /** Marks the pivot's neighbours, and absorbs its cliques. */
  private int gatherMembers(int pivot) {
    mark++;
    int count = 0;
    for (int k = 0; k < lengths[pivot]; k++) {
      int item = lists[pivot][k];
      if (k >= cliqueCounts[pivot]) {
        count = gather(item, count);
      } else {
        for (int node : lists[item]) count = gather(node, count);
        absorb(item);
      }
    }
    return count;
  }

  private int gather(int node, int count) {
    if (weights[node] == 0 || marks[node] == mark) return count;
    marks[node] = mark;
    members[count] = node;
    return count + 1;
  }

  private void absorb(int clique) {
    cliqueWeights[clique] = 0;
    lists[clique] = NONE;
  }

  private void measureOverlaps(int count) {
    for (int k = 0; k < count; k++) {
      int node = members[k];
      for (int i = 0; i < cliqueCounts[node]; i++) {
        int clique = lists[node][i];
        if (marks[clique] != mark) outside[clique] = cliqueWeights[clique];
        marks[clique] = mark;
        outside[clique] -= weights[node];
      }
    }
  }

  /** Drops what the new clique covers. False if nothing is left, so the node goes for free. */
  private boolean prune(int node, int pivot) {
    int[] list = lists[node];
    int kept = 0;
    long degree = 0;
    int hash = 0;
    for (int i = 0; i < cliqueCounts[node]; i++) {
      int clique = list[i];
      if (outside[clique] <= 0) {
        absorb(clique);
        continue;
      }
      degree += outside[clique];
      hash += clique;
      list[kept++] = clique;
    }
    int cliques = kept;
    for (int i = cliqueCounts[node]; i < lengths[node]; i++) {
      int neighbour = list[i];
      if (weights[neighbour] == 0 || marks[neighbour] == mark) continue;
      degree += weights[neighbour];
      hash += neighbour;
      list[kept++] = neighbour;
    }
    if (kept == 0 && !isHalo(node)) return false;
    // There is room: the node has lost either the pivot or one of the pivot's cliques.
    list[kept] = list[cliques];
    list[cliques] = pivot;
    lengths[node] = kept + 1;
    cliqueCounts[node] = cliques + 1;
    degrees[node] = (int) Math.min(degrees[node], degree);
    hashes[node] = Math.floorMod(hash, buckets.length);
    nextInBucket[node] = buckets[hashes[node]];
    buckets[hashes[node]] = node;
    return true;
  }

  private void mergeTwins(int bucket) {
    for (int node = buckets[bucket]; node >= 0; node = nextInBucket[node]) {
      if (weights[node] == 0 || nextInBucket[node] < 0) continue;
      mark++;
      for (int i = 0; i < lengths[node]; i++) marks[lists[node][i]] = mark;
      for (int twin = nextInBucket[node]; twin >= 0; twin = nextInBucket[twin]) {
        if (weights[twin] == 0 || lengths[twin] != lengths[node] || !isAllMarked(twin)) continue;
        if (isHalo(twin) != isHalo(node)) continue;
        weights[node] += weights[twin];
        weights[twin] = 0;
        nextMerged[lastMerged[node]] = twin;
        lastMerged[node] = lastMerged[twin];
        if (!isHalo(twin)) candidates.remove(twin);
      }
    }
    buckets[bucket] = -1;
  }

  private boolean isHalo(int node) {
    return node >= order.length;
  }

  private boolean isAllMarked(int node) {
    for (int i = 0; i < lengths[node]; i++) if (marks[lists[node][i]] != mark) return false;
    return true;
  }

  /** The neighbours in the node's newest clique are joined already, and so add no fill. */
  private void rate(int node, double joined) {
    if (isHalo(node)) return;
    double degree = degrees[node];
    double fill = degree * (degree - 1) - joined * (joined - 1);
    double rating =
        switch (score) {
          case SHARED_FILL -> fill / Math.sqrt(weights[node]);
          case FILL -> fill;
          case DEGREE -> degree;
        };
    // Among equals the one rated last goes first, which keeps the cliques few.
    double recency = (ordered + (double) node / order.length) / order.length;
    candidates.put(node, rating - 1e-3 * recency);
  }
}
