package dev.weft.tensor.internal.graph;

import dev.weft.tensor.internal.schedule.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Decides what to store, from the open tensors that still need a node. */
final class Dependents {
  /** The totals of shorter lines would add much to what a kernel writes. */
  private static final int LEAST_LINE_TO_STORE = 32;

  /** A smaller array is not worth a kernel. */
  private static final int LEAST_SIZE_TO_RELEASE = 1 << 12;

  private static final int MOST_TIMES_REDUCED = 2;

  private Dependents() {}

  /**
   * Whether a reduction that is computed on the way to these results is stored too. The caller
   * holds the lock.
   */
  static boolean isWorthStoring(Node reduction, List<Node> results) {
    return (!reduction.canBeRepeated()
            || reduction.operand(0).size / reduction.size >= LEAST_LINE_TO_STORE)
        && isNeededBeyond(reduction, results);
  }

  /**
   * Counts a kernel of reductions that is about to compute a node. Gives whether that should be
   * stored instead, as the state of a loop must be at some time. The caller holds the lock.
   */
  static boolean isReducedAgain(Node node, List<Node> results) {
    return node.isElementwise()
        && !(node.operation() instanceof Operation.Cast)
        && isNeededBeyond(node, results)
        && ++node.timesReduced > MOST_TIMES_REDUCED;
  }

  /**
   * Evaluates the open tensors that read a stored node, if they are small results of reductions.
   * They then need neither its array nor a copy of it.
   */
  static void evaluateSummaries(Node stored) {
    if (stored.size < LEAST_SIZE_TO_RELEASE) return;
    List<Node> open;
    synchronized (stored.lock) {
      if (stored.readers.isEmpty()) return;
      open = open(stored);
      double elements = 0;
      boolean summaries = false;
      for (Node node : open) {
        elements += (double) node.size;
        summaries |= node.reduces;
      }
      if (!summaries || elements > stored.size / 2.0) return;
    }
    for (Node node : open.reversed()) if (node.canEvaluateHere()) node.evaluate();
  }

  /** Whether an open tensor needs a node, other than through these results. */
  static boolean isNeededBeyond(Node node, List<Node> results) {
    return !results.contains(node)
        && (node.isOpenAndLazy() || isReadBeyond(node, new ArrayList<>(results)));
  }

  /** Each open tensor ends the search, so few nodes are seen: a list is quicker than a set. */
  private static boolean isReadBeyond(Node node, List<Node> seen) {
    for (Node reader : node.readers.all()) {
      if (seen.contains(reader)) continue;
      seen.add(reader);
      if (reader.isOpenAndLazy() || isReadBeyond(reader, seen)) return true;
    }
    return false;
  }

  /** The lazy nodes with an owner that are the source or read it. */
  private static List<Node> open(Node source) {
    Set<Node> seen = new HashSet<>();
    List<Node> open = new ArrayList<>();
    Deque<Node> next = new ArrayDeque<>(List.of(source));
    while (!next.isEmpty()) {
      Node node = next.remove();
      if (!seen.add(node)) continue;
      if (node.isOpenAndLazy()) open.add(node);
      next.addAll(node.readers.all());
    }
    return open;
  }
}
