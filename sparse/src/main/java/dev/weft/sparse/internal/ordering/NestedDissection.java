package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

/**
 * Orders a separator last, and before it each of the parts that it leaves, in the same way. Parts
 * are ordered in parallel. Each has its own stretch of the order and its own random numbers, so the
 * result does not depend on the threads.
 */
final class NestedDissection {
  /** A part is among the first if the graph is less than this many times larger. */
  private static final int FIRST_PARTS = 6;

  private final @Nullable Contraction twins;
  private final Graph whole;
  private final int[] order;

  /** Parts of this many vertices are ordered by minimum fill. */
  private final int leafSize;

  NestedDissection(Graph graph) {
    twins = Contraction.ofTwins(graph);
    whole = twins == null ? graph : twins.graph;
    order = new int[whole.size];
    leafSize = Math.clamp(whole.size / 8, 32, 160);
  }

  /** About the weight of the first separator, in the component of the vertex with most edges. */
  int waist() {
    int root = 0;
    for (int vertex = 0; vertex < whole.size; vertex++)
      if (whole.degree(vertex) > whole.degree(root)) root = vertex;
    Levels levels = new Levels(whole, root);
    Graph component = whole;
    if (levels.reached < whole.size) {
      int[] vertices = Arrays.copyOf(levels.queue, levels.reached);
      int[] places = new int[whole.size];
      for (int k = 0; k < vertices.length; k++) places[vertices[k]] = k;
      component = whole.induced(vertices, places);
    }
    return Bisection.multilevel(component, 0, 0).weight();
  }

  /** Dense vertices go last at once, since they would be in every separator. */
  int[] order() {
    byte[] sides = new byte[whole.size];
    int dense = MinimumFill.denseDegree(whole.size);
    boolean hasDense = false;
    for (int vertex = 0; vertex < whole.size; vertex++) {
      order[vertex] = vertex;
      if (whole.degree(vertex) <= dense) continue;
      sides[vertex] = Separator.BETWEEN;
      hasDense = true;
    }
    if (hasDense || whole.size <= leafSize) divide(whole, 0, bySide(order, sides));
    else dissect(whole, 0);
    return twins == null ? order : twins.expanded(order);
  }

  /** The part's vertices are in the order from {@code first} on, and are rearranged there. */
  private void dissect(Graph part, int first) {
    Levels levels = new Levels(part, part.size - 1);
    if (levels.reached < part.size) {
      divide(part, first, components(part, levels));
      return;
    }
    long seed = (long) first << 32 | part.size;
    Separator separator =
        part.size > whole.size / FIRST_PARTS
            ? Bisection.thorough(part, levels, seed)
            : Bisection.quick(part, levels, seed);
    // In the search's order, neighbours lie near each other in memory, and the last is remote.
    if (separator.isBalanced()) divide(part, first, bySide(levels.queue, separator.sides));
    else Leaf.order(whole, order, first, part.size);
  }

  /** A row for each side, and the separator after them. */
  private static HostPattern bySide(int[] vertices, byte[] sides) {
    int[] counts = new int[3];
    for (byte side : sides) counts[side]++;
    int[] starts = {0, counts[0], counts[0] + counts[1]};
    int[] next = starts.clone();
    int[] sorted = new int[sides.length];
    for (int k = 0; k < sides.length; k++) sorted[next[sides[vertices[k]]]++] = vertices[k];
    return new HostPattern(sides.length, starts, sorted);
  }

  /** A row for each component. Small ones share a row, as far as they fit in a leaf. */
  private HostPattern components(Graph part, Levels levels) {
    int[] starts = new int[2 * (part.size / leafSize) + 3];
    int rows = 0;
    for (int vertex = 0; vertex < part.size; vertex++) {
      if (levels.depths[vertex] != 0) continue;
      int start = levels.reached;
      levels.search(vertex);
      if (levels.reached - starts[rows] > leafSize) starts[++rows] = start;
    }
    starts[++rows] = part.size;
    return new HostPattern(part.size, Arrays.copyOf(starts, rows + 1), levels.queue);
  }

  /** Each row of {@code pieces} is ordered by itself. The vertices after the last row go last. */
  private void divide(Graph part, int first, HostPattern pieces) {
    int[] before = Arrays.copyOfRange(order, first, first + part.size);
    for (int k = 0; k < part.size; k++) order[first + k] = before[pieces.indices[k]];
    int[] places = HostIndices.filled(part.size, -1);
    List<ForkJoinTask<?>> tasks = new ArrayList<>();
    for (int row = 0; row < pieces.rows(); row++) {
      int start = pieces.starts[row];
      int[] vertices = Arrays.copyOfRange(pieces.indices, start, pieces.starts[row + 1]);
      for (int k = 0; k < vertices.length; k++) places[vertices[k]] = k;
      tasks.add(
          ForkJoinTask.adapt(
              () -> {
                if (vertices.length <= leafSize)
                  Leaf.order(whole, order, first + start, vertices.length);
                else dissect(part.induced(vertices, places), first + start);
              }));
    }
    ForkJoinTask.invokeAll(tasks);
  }
}
