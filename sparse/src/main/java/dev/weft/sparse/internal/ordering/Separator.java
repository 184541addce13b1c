package dev.weft.sparse.internal.ordering;

import java.util.Arrays;

/**
 * Vertices without which a graph falls into two sides, and the search for fewer of them, after
 * Fiduccia and Mattheyses. A move takes a vertex from the separator to one side, and pulls its
 * neighbours on the other side in. A pass makes the best moves towards one side, also for the
 * worse, and then goes back to the best state that it saw.
 */
final class Separator {
  /** The sides are 0 and 1. */
  static final byte BETWEEN = 2;

  /** The greatest share of the graph that a side may have. */
  private static final double MAX_SHARE = 0.75;

  private static final int MAX_PASSES = 8;

  /** The moves that a pass makes after its best state, for each vertex of the separator. */
  private static final int PATIENCE = 3;

  /** A pass gives up if the separator has grown by this factor since its best state. */
  private static final double MAX_GROWTH = 1.3;

  private final Graph graph;
  final byte[] sides;

  /** The weights of both sides and of the separator. */
  private final int[] weights = new int[3];

  private int[] members = new int[16];
  private int count;

  private Separator(Graph graph, byte[] sides) {
    this.graph = graph;
    this.sides = sides;
    int second = 0;
    for (int vertex = 0; vertex < graph.size; vertex++) {
      second += graph.weights[vertex] * (sides[vertex] & 1);
      if (sides[vertex] != BETWEEN) continue;
      weights[BETWEEN] += graph.weights[vertex];
      add(vertex);
    }
    weights[1] = second;
    weights[0] = graph.totalWeight - second - weights[BETWEEN];
  }

  /** Grows one side from a vertex. */
  static Separator grown(Graph graph, int seed, Moves moves) {
    byte[] sides = new byte[graph.size];
    sides[seed] = BETWEEN;
    Separator separator = new Separator(graph, sides);
    separator.pass(1, graph.size, Double.POSITIVE_INFINITY, moves);
    return separator.refine(moves);
  }

  /** The best of the levels of a search that reached every vertex. */
  static Separator ofLevel(Graph graph, Levels levels) {
    int[] widths = new int[levels.depths[levels.farthest()] + 1];
    for (int vertex = 0; vertex < graph.size; vertex++)
      widths[levels.depths[vertex]] += graph.weights[vertex];
    int best = 1;
    double least = Double.POSITIVE_INFINITY;
    for (int depth = 1, before = 0; depth < widths.length; before += widths[depth++]) {
      double cost = cost(before, graph.totalWeight - before - widths[depth], widths[depth]);
      if (cost >= least) continue;
      least = cost;
      best = depth;
    }
    byte[] sides = new byte[graph.size];
    for (int vertex = 0; vertex < graph.size; vertex++) {
      int depth = levels.depths[vertex];
      sides[vertex] = depth == best ? BETWEEN : (byte) ((best - depth) >>> 31);
    }
    return new Separator(graph, sides);
  }

  /** The same separator in the graph from which this one's was made. */
  Separator projected(Graph fine, int[] groupOf) {
    byte[] fineSides = new byte[fine.size];
    for (int vertex = 0; vertex < fine.size; vertex++) fineSides[vertex] = sides[groupOf[vertex]];
    return new Separator(fine, fineSides);
  }

  int weight() {
    return weights[BETWEEN];
  }

  /** Whether both sides are so much smaller than the graph that dissection soon ends. */
  boolean isBalanced() {
    return Math.min(weights[0], weights[1]) > 0
        && Math.max(weights[0], weights[1]) <= 0.9 * graph.totalWeight;
  }

  /** Less is better. */
  double cost() {
    return cost(weights[0], weights[1], weights[BETWEEN]);
  }

  /** The separator's weight for each pair of vertices that it parts, and more if it is lopsided. */
  private static double cost(double first, double second, double between) {
    double total = first + second + between;
    double excess = Math.max(first, second) - MAX_SHARE * total;
    return between * (excess > 0 ? total + 20 * excess : total) / (first * second);
  }

  Separator refine(Moves moves) {
    int side = weights[0] < weights[1] ? 0 : 1;
    for (int pass = 0, failed = 0; pass < MAX_PASSES && failed < 2; pass++, side = 1 - side)
      failed = pass(side, PATIENCE * count, MAX_GROWTH, moves) ? 0 : failed + 1;
    return this;
  }

  /** Tells whether it found a better state. */
  private boolean pass(int to, int patience, double maxGrowth, Moves moves) {
    moves.start(graph);
    for (int k = 0; k < count; k++) moves.offer(members[k], loss(members[k], 1 - to));
    double least = cost();
    int best = 0;
    int bestWeight = weight();
    for (int idle = 0; idle < patience && !moves.isEmpty(); ) {
      int vertex = moves.take();
      if (sides[vertex] != BETWEEN) continue;
      move(vertex, to, moves);
      idle++;
      double cost = cost();
      if (cost < least) {
        least = cost;
        best = moves.changed;
        bestWeight = weight();
        idle = 0;
      } else if (weights[to] > MAX_SHARE * graph.totalWeight
          || (idle > 10 && weight() > maxGrowth * bestWeight)) {
        break;
      }
    }
    keep(best, to, moves);
    return best > 0;
  }

  private int loss(int vertex, int from) {
    int loss = -graph.weights[vertex];
    for (int edge = graph.starts[vertex], end = graph.starts[vertex + 1]; edge < end; edge++) {
      int neighbour = graph.neighbours[edge];
      loss += graph.weights[neighbour] & (((sides[neighbour] ^ from) - 1) >> 31);
    }
    return loss;
  }

  private void move(int vertex, int to, Moves moves) {
    put(vertex, to);
    moves.changes[moves.changed++] = vertex;
    for (int edge = graph.starts[vertex], end = graph.starts[vertex + 1]; edge < end; edge++)
      if (sides[graph.neighbours[edge]] == 1 - to) pull(graph.neighbours[edge], 1 - to, moves);
  }

  private void pull(int vertex, int from, Moves moves) {
    int weight = graph.weights[vertex];
    int loss = -weight;
    for (int edge = graph.starts[vertex], end = graph.starts[vertex + 1]; edge < end; edge++) {
      int neighbour = graph.neighbours[edge];
      if (sides[neighbour] == BETWEEN) moves.offer(neighbour, moves.losses[neighbour] - weight);
      else if (sides[neighbour] == from) loss += graph.weights[neighbour];
    }
    put(vertex, BETWEEN);
    moves.offer(vertex, loss);
    moves.changes[moves.changed++] = vertex;
  }

  /** Undoes all but the first changes of a pass, and lists the separator's vertices again. */
  private void keep(int changes, int to, Moves moves) {
    for (int k = moves.changed - 1; k >= changes; k--)
      put(moves.changes[k], sides[moves.changes[k]] == to ? BETWEEN : 1 - to);
    int before = count;
    count = 0;
    for (int k = 0; k < before; k++) if (sides[members[k]] == BETWEEN) add(members[k]);
    for (int k = 0; k < changes; k++) if (sides[moves.changes[k]] == BETWEEN) add(moves.changes[k]);
  }

  private void put(int vertex, int side) {
    weights[sides[vertex]] -= graph.weights[vertex];
    weights[side] += graph.weights[vertex];
    sides[vertex] = (byte) side;
  }

  private void add(int vertex) {
    if (count == members.length) members = Arrays.copyOf(members, 2 * count);
    members[count++] = vertex;
  }
}
