package dev.weft.sparse.internal.direct.symmetric;

import dev.weft.sparse.internal.direct.supernodal.Supernodes;
import dev.weft.sparse.internal.direct.supernodal.SymmetricOrder;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a stable order by a multifrontal elimination on the host, which keeps no factors. A column
 * that has no 1 x 1 or 2 x 2 pivot above the threshold in its own supernode is delayed to the
 * parent, as Duff and Reid do.
 */
final class DelayedPivots {
  private final HostPattern rows;
  private final HostValues values;
  private final Supernodes shape;
  private final HostPattern borders;
  private final double threshold;

  /** For each column, the size up to which an entry is rounding noise. */
  private final double[] floors;

  private final int[] placeOf;
  private final SymmetricOrder order;
  private int steps;

  private DelayedPivots(
      HostPattern rows,
      HostValues values,
      HostPattern graph,
      Supernodes shape,
      double threshold,
      double noise) {
    this.rows = rows;
    this.values = values;
    this.shape = shape;
    // Above a half there may be no pivot at all.
    this.threshold = Math.min(threshold, 0.5);
    borders = shape.borders(graph);
    floors = Arrays.stream(Symmetry.largestOfRows(rows, values)).map(v -> v * noise).toArray();
    placeOf = new int[rows.rows()];
    order = new SymmetricOrder(new int[rows.rows()], new boolean[rows.rows()]);
  }

  /** Null if the matrix is singular. */
  static @Nullable SymmetricOrder order(
      HostPattern rows,
      HostValues scaled,
      HostPattern graph,
      Supernodes shape,
      double threshold,
      double noise) {
    return new DelayedPivots(rows, scaled, graph, shape, threshold, noise).run();
  }

  private @Nullable SymmetricOrder run() {
    int count = shape.count();
    int[] parents =
        IntStream.range(0, count).map(s -> shape.parent(s) < 0 ? count : shape.parent(s)).toArray();
    HostPattern children = HostPattern.grouping(parents, count + 1);
    // Depth first, so that few fronts wait at once, and a supernode's children are the latest.
    List<Integer> preorder = new ArrayList<>();
    for (Deque<Integer> open = new ArrayDeque<>(List.of(count)); !open.isEmpty(); ) {
      int s = open.pop();
      if (s < count) preorder.add(s);
      for (int at = children.starts[s]; at < children.starts[s + 1]; at++)
        open.push(children.indices[at]);
    }
    List<HostFront> waiting = new ArrayList<>();
    for (int s : preorder.reversed()) {
      List<HostFront> own = waiting.subList(waiting.size() - children.length(s), waiting.size());
      HostFront front = assemble(s, own);
      own.clear();
      if (!eliminate(front)) return null;
      waiting.add(front);
    }
    return steps == placeOf.length ? order : null;
  }

  private HostFront assemble(int s, List<HostFront> children) {
    int[] pivots = Arrays.copyOfRange(shape.columns, shape.firsts[s], shape.firsts[s + 1]);
    int[] candidates =
        IntStream.concat(Arrays.stream(pivots), children.stream().flatMapToInt(HostFront::delayed))
            .toArray();
    IntStream border =
        Arrays.stream(borders.indices, borders.starts[s], borders.starts[s + 1])
            .map(pivot -> shape.columns[pivot]);
    int[] columns = IntStream.concat(Arrays.stream(candidates), border).toArray();
    for (int place = 0; place < columns.length; place++) placeOf[columns[place]] = place;
    HostFront front = new HostFront(columns, candidates.length, values.isComplex());
    for (int row : pivots) {
      for (int entry = rows.starts[row]; entry < rows.starts[row + 1]; entry++) {
        int column = rows.indices[entry];
        if (shape.pivotOf[column] >= shape.pivotOf[row])
          front.set(placeOf[row], placeOf[column], values.get(entry));
      }
    }
    for (HostFront child : children) front.add(child, placeOf);
    return front;
  }

  /** Takes pivots until none is left that passes. False if a column has vanished. */
  private boolean eliminate(HostFront front) {
    for (int before = -1; before < steps; ) {
      before = steps;
      for (int p = 0; p < front.candidates; p++) {
        if (front.isDone(p)) continue;
        double diagonal = front.get(p, p).largestPart();
        double largest = front.largest(p, p);
        if (!(Math.max(diagonal, largest) > floors[front.columns[p]])) return false;
        if (diagonal >= threshold * largest) {
          order.columns[steps++] = front.columns[p];
          front.eliminate(p);
          continue;
        }
        int q = front.partner(p);
        if (q < 0 || !isStable(front, p, q)) continue;
        order.paired[steps] = true;
        order.columns[steps++] = front.columns[p];
        order.columns[steps++] = front.columns[q];
        front.eliminate(p, q);
      }
    }
    return true;
  }

  /** Whether a 2 x 2 pivot's multipliers are within the threshold, and it has not cancelled. */
  private boolean isStable(HostFront front, int p, int q) {
    double first = Math.abs(front.get(p, p).re());
    double second = Math.abs(front.get(q, q).re());
    double corner = front.get(p, q).abs();
    double determinant = Math.abs(front.determinant(p, q));
    double ofFirst = front.largest(p, q);
    double ofSecond = front.largest(q, p);
    double worst =
        Math.max(second * ofFirst + corner * ofSecond, corner * ofFirst + first * ofSecond);
    return determinant >= threshold * worst && determinant >= corner * corner / 2;
  }
}
