package dev.weft.sparse.internal.ordering;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

/**
 * Orders a separator last, and before it each of the parts that it leaves, in the same way. Parts
 * are ordered in parallel. Each has its own stretch of the order and its own random numbers, so the
 * result does not depend on the threads.
 */
final class NestedDissection {
  /** A part is cut more thoroughly if the graph is less than this many times larger. */
  private static final int FIRST_PARTS = 6;

  private static final int[] NO_PARTS = {};

  private final @Nullable Contraction twins;
  private final Graph whole;
  private final int[] order;

  /** Each vertex's place in the order. A part reads only its own, and those of its separators. */
  private final int[] places;

  /** Parts of this many vertices are ordered by minimum fill. */
  private final int leafSize;

  private final Deque<Scratch> idle = new ConcurrentLinkedDeque<>(List.of(new Scratch()));

  private int firstCut;

  NestedDissection(Graph graph) {
    twins = Contraction.ofTwins(graph);
    whole = twins == null ? graph : twins.graph;
    order = new int[whole.size];
    places = new int[whole.size];
    leafSize = Math.clamp(whole.size / 8, 32, 160);
  }

  /** About the weight of the first separator, in the component of the vertex with most edges. */
  int waist() {
    int root = 0;
    for (int vertex = 0; vertex < whole.size; vertex++)
      if (whole.degree(vertex) > whole.degree(root)) root = vertex;
    Scratch scratch = idle.element();
    Levels levels = new Levels(whole, root, scratch);
    Graph part = whole;
    if (levels.reached < whole.size) {
      for (int k = 0; k < levels.reached; k++) places[levels.queue[k]] = k;
      part = whole.induced(levels.queue, places, 0, levels.reached, scratch);
    }
    int weight = new Bisection(part, 0, scratch).quick(part).weight();
    scratch.release(0);
    return weight;
  }

  /** Dense vertices go last at once, since they would be in every separator. */
  int[] order() {
    int dense = MinimumFill.denseDegree(whole.size);
    int sparse = 0;
    for (int vertex = 0, last = whole.size; vertex < whole.size; vertex++) {
      places[vertex] = whole.degree(vertex) > dense ? --last : sparse++;
      order[places[vertex]] = vertex;
    }
    dissect(0, sparse);
    return twins == null ? order : twins.expanded(order);
  }

  /** After {@link #order}, the weight of a separator of nearly the whole graph, or else 0. */
  int firstCut() {
    return firstCut;
  }

  private void dissect(int first, int size) {
    Scratch scratch = Objects.requireNonNullElseGet(idle.poll(), Scratch::new);
    int[] bounds = size > leafSize ? split(first, size, scratch) : NO_PARTS;
    if (bounds.length == 0) Leaf.order(whole, order, first, size, scratch);
    scratch.release(0);
    idle.push(scratch);
    List<ForkJoinTask<?>> tasks = new ArrayList<>();
    for (int k = 1; k < bounds.length; k++) {
      int start = bounds[k - 1];
      int end = bounds[k];
      tasks.add(ForkJoinTask.adapt(() -> dissect(first + start, end - start)));
    }
    if (!tasks.isEmpty()) ForkJoinTask.invokeAll(tasks);
  }

  /** Rearranges a stretch of the order into parts and a separator, and gives the parts' bounds. */
  private int[] split(int first, int size, Scratch scratch) {
    // The whole graph is still in its own order.
    Graph part = size == whole.size ? whole : whole.induced(order, places, first, size, scratch);
    Levels levels = new Levels(part, size - 1, scratch);
    if (levels.reached < size) {
      int[] bounds = components(levels, size);
      rearrange(first, levels, new byte[size], scratch);
      return bounds;
    }
    Separator separator =
        new Bisection(part, (long) first << 32 | size, scratch)
            .best(part, levels, size > whole.size / FIRST_PARTS);
    if (size > whole.size * 0.9) firstCut = separator.weight();
    return separator.isBalanced() ? rearrange(first, levels, separator.sides, scratch) : NO_PARTS;
  }

  /** Searches all components. Small ones share a part, as far as they fit in a leaf. */
  private int[] components(Levels levels, int size) {
    int[] bounds = new int[2 * (size / leafSize) + 3];
    int parts = 0;
    for (int vertex = 0; vertex < size; vertex++) {
      if (levels.depths[vertex] != 0) continue;
      int start = levels.reached;
      levels.search(vertex);
      if (levels.reached - bounds[parts] > leafSize) bounds[++parts] = start;
    }
    bounds[++parts] = size;
    return Arrays.copyOf(bounds, parts + 1);
  }

  /**
   * Sorts by side, and gives both sides' bounds. Each keeps the search's order, in which neighbours
   * lie near each other in memory, and the last vertex is a remote one.
   */
  private int[] rearrange(int first, Levels levels, byte[] sides, Scratch scratch) {
    int[] counts = new int[3];
    for (byte side : sides) counts[side]++;
    int[] bounds = {0, counts[0], counts[0] + counts[1]};
    int[] next = bounds.clone();
    int[] before = scratch.take(sides.length);
    System.arraycopy(order, first, before, 0, sides.length);
    for (int k = 0; k < sides.length; k++) {
      int place = first + next[sides[levels.queue[k]]]++;
      order[place] = before[levels.queue[k]];
      places[order[place]] = place;
    }
    return bounds;
  }
}
