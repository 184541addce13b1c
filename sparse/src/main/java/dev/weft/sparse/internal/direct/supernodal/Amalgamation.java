package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.sparse.internal.ordering.EliminationTree;
import dev.weft.sparse.internal.pattern.HostIndices;
import java.util.Arrays;

/**
 * Joins the columns of an elimination tree into groups that are stored as dense matrices: first
 * those with the same rows, and then those that a few zeros make so.
 */
final class Amalgamation {
  /** The operations that take as long as adding one element of an update to the factor. */
  private static final double FLOPS_PER_SCATTER = 64;

  /** Likewise for having one more group. */
  private static final double FLOPS_PER_GROUP = 4000;

  private final EliminationTree tree;

  /** A later column of each one's group, or itself. */
  private final int[] tops;

  private final int[] widths;
  private final long[] entries;

  private Amalgamation(EliminationTree tree) {
    int n = tree.parents.length;
    this.tree = tree;
    tops = new int[n];
    Arrays.setAll(tops, column -> column);
    widths = HostIndices.filled(n, 1);
    entries = Arrays.stream(tree.counts).asLongStream().toArray();
  }

  /** The last column of each column's group. A pair stays together. */
  static int[] tops(EliminationTree tree, boolean[] paired) {
    Amalgamation groups = new Amalgamation(tree);
    groups.joinAlike(paired);
    groups.joinNearlyAlike();
    return groups.tops;
  }

  private void joinAlike(boolean[] paired) {
    for (int column = 0; column < tops.length; column++) {
      int parent = tree.parents[column];
      if (parent < 0) continue;
      boolean alike = widths[parent] == 1 && tree.counts[column] == tree.counts[parent] + 1;
      if (alike || paired[column]) join(column, parent);
    }
    shorten();
  }

  private void joinNearlyAlike() {
    for (int column = 0; column < tops.length; column++) {
      int parent = tree.parents[column];
      if (parent >= 0 && tops[column] == column && pays(column, tops[parent]))
        join(column, tops[parent]);
    }
    shorten();
  }

  private boolean pays(int child, int parent) {
    double own = tree.counts[child] - 1;
    double joined = widths[parent] + tree.counts[parent] - 1;
    double moreFlops = widths[child] * (joined * joined - own * own);
    if (moreFlops > FLOPS_PER_SCATTER * own * own / 2 + FLOPS_PER_GROUP) return false;
    double width = widths[child] + widths[parent];
    double stored = width * ((width - 1) / 2 + tree.counts[parent]);
    double mostZeros = width <= 8 ? 0.7 : width <= Supernodes.PANEL ? 0.4 : 0.15;
    return entries[child] + entries[parent] >= (1 - mostZeros) * stored;
  }

  private void join(int child, int parent) {
    tops[child] = parent;
    widths[parent] += widths[child];
    entries[parent] += entries[child];
  }

  private void shorten() {
    for (int column = tops.length - 1; column >= 0; column--) tops[column] = tops[tops[column]];
  }
}
