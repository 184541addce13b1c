package dev.weft.sparse.internal.multigrid;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.IndexKernel;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.sparse.internal.pattern.DevicePattern;

/**
 * Groups nodes into aggregates, in parallel and always in the same way. Roots are chosen more than
 * two strong couplings apart, and take their neighbours. That is done once more in the gaps between
 * them, and each node that is left then joins the aggregate that it is most strongly coupled to.
 *
 * @param roots for each node, the root of its aggregate, or {@link #NONE}
 * @param states for each node, {@link #ROOT}, {@link #OUT}, or its priority while it is undecided
 * @param nearest the highest state among a node and its neighbours
 */
@Unchecked
record Aggregation(StrongGraph graph, I32Array roots, I32Array states, I32Array nearest) {
  private static final int NONE = -1;
  private static final int OUT = Integer.MIN_VALUE;
  private static final int ROOT = Integer.MAX_VALUE;

  /** A root in a gap needs this share of its neighbours free. */
  private static final float GAP_SHARE = 0.4f;

  private static final int ROUNDS_BETWEEN_WAITS = 2;

  /** It keeps the choice of an aggregate linear in the length of a row. */
  private static final int MAX_CHOICES = 16;

  /**
   * A row for each node, with an entry in the column of its aggregate. A node without strong
   * couplings has none. The arrays go to the current scope, and it waits for the device.
   */
  static DevicePattern of(StrongGraph graph) {
    Device device = graph.pattern().device();
    int nodes = graph.pattern().rows();
    Aggregation work =
        new Aggregation(
            graph,
            I32Array.uninitialized(device, nodes),
            I32Array.uninitialized(device, nodes),
            I32Array.uninitialized(device, nodes));
    work.roots.fill(NONE);
    work.grow(false);
    work.grow(true);
    return work.finish();
  }

  /** Makes aggregates of free nodes, around roots that have enough free neighbours. */
  private void grow(boolean inGaps) {
    DevicePattern pattern = graph.pattern();
    forEachNode(
        node -> {
          boolean isFree = roots.get(node) == NONE;
          int neighbours = 0;
          int free = 0;
          for (int entry = pattern.start(node); isFree && entry < pattern.end(node); entry++) {
            if (pattern.index(entry) == node) continue;
            neighbours++;
            if (roots.get(pattern.index(entry)) == NONE) free++;
          }
          // Small aggregates make the next level costly.
          float least = Math.max(Math.min(Math.max(neighbours - 2, 2), 4), GAP_SHARE * neighbours);
          states.set(node, free >= (inGaps ? least : 1) ? priority(node) : OUT);
          nearest.set(node, isFree ? 0 : OUT);
        });
    I32Array unfinished = I32Array.zeros(roots.device(), 1);
    for (int round = 1; ; round++) {
      decide(round, unfinished);
      if (round % ROUNDS_BETWEEN_WAITS == 0 && unfinished.get(0) < round) break;
    }
    forEachNode(
        node -> {
          if (roots.get(node) != NONE) return;
          int root = states.get(node) == ROOT ? node : NONE;
          for (int entry = pattern.start(node);
              root == NONE && entry < pattern.end(node);
              entry++) {
            if (states.get(pattern.index(entry)) == ROOT) root = pattern.index(entry);
          }
          roots.set(node, root);
        });
  }

  /** A round of Luby's method at distance two. It notes its number if a node stays undecided. */
  private void decide(int round, I32Array unfinished) {
    forEachNode(
        node -> {
          if (isOpen(nearest.get(node))) nearest.set(node, highest(states, node));
        });
    forEachNode(
        node -> {
          if (!isOpen(states.get(node))) return;
          int highest = highest(nearest, node);
          if (highest == states.get(node)) states.set(node, ROOT);
          else if (highest == ROOT) states.set(node, OUT);
          else if (unfinished.getOpaque(0) != round) unfinished.setOpaque(0, round);
        });
  }

  private DevicePattern finish() {
    Device device = roots.device();
    int nodes = (int) roots.length();
    I32Array chosen = I32Array.uninitialized(device, nodes);
    I32Array isRoot = I32Array.uninitialized(device, nodes);
    I32Array isMember = I32Array.uninitialized(device, nodes);
    forEachNode(
        node -> {
          int root = roots.get(node) == NONE ? mostCoupled(node) : roots.get(node);
          chosen.set(node, root);
          isRoot.set(node, root == node ? 1 : 0);
          isMember.set(node, root == NONE ? 0 : 1);
        });
    I32Array numbers = DeviceIndices.starts(isRoot);
    I32Array starts = DeviceIndices.starts(isMember);
    I32Array aggregates = I32Array.uninitialized(device, DeviceIndices.last(starts));
    forEachNode(
        node -> {
          if (chosen.get(node) != NONE)
            aggregates.set(starts.get(node), numbers.get(chosen.get(node)));
        });
    return new DevicePattern(DeviceIndices.last(numbers), starts, aggregates);
  }

  private int mostCoupled(int node) {
    DevicePattern pattern = graph.pattern();
    int end = pattern.end(node);
    int best = NONE;
    float most = 0;
    for (int entry = pattern.start(node), tried = 0; entry < end && tried < MAX_CHOICES; entry++) {
      int root = roots.get(pattern.index(entry));
      if (root == NONE || root == best) continue;
      tried++;
      float sum = 0;
      for (int other = entry; other < end; other++) {
        if (roots.get(pattern.index(other)) == root) sum += graph.strengths().get(other);
      }
      if (sum > most) {
        most = sum;
        best = root;
      }
    }
    return best;
  }

  private int highest(I32Array values, int node) {
    DevicePattern pattern = graph.pattern();
    int highest = values.get(node);
    for (int entry = pattern.start(node), end = pattern.end(node); entry < end; entry++)
      highest = Math.max(highest, values.get(pattern.index(entry)));
    return highest;
  }

  private void forEachNode(IndexKernel work) {
    roots.device().forEach(roots.length(), work);
  }

  private static boolean isOpen(int state) {
    return state != OUT && state != ROOT;
  }

  /** It looks random, and no two nodes have the same, since each step on 31 bits can be undone. */
  private static int priority(int node) {
    int bits = (node * 0x9E3779B1) & Integer.MAX_VALUE;
    bits = ((bits ^ (bits >> 15)) * 0x85EBCA6B) & Integer.MAX_VALUE;
    bits = ((bits ^ (bits >> 13)) * 0xC2B2AE35) & Integer.MAX_VALUE;
    return bits - (1 << 30);
  }
}
