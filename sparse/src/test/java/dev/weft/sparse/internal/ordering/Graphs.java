package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Graphs to order. */
final class Graphs {
  interface Edges {
    void join(int a, int b);
  }

  private Graphs() {}

  /** Loops and repeated edges are dropped. */
  static HostPattern of(int n, Consumer<Edges> source) {
    LongStream.Builder all = LongStream.builder();
    source.accept(
        (a, b) -> {
          if (a != b) all.add((long) a << 32 | b).add((long) b << 32 | a);
        });
    long[] edges = all.build().sorted().toArray();
    int[] starts = new int[n + 1];
    int[] neighbours = new int[edges.length];
    int count = 0;
    for (int k = 0; k < edges.length; k++) {
      if (k > 0 && edges[k] == edges[k - 1]) continue;
      starts[(int) (edges[k] >> 32) + 1]++;
      neighbours[count++] = (int) edges[k];
    }
    for (int v = 0; v < n; v++) starts[v + 1] += starts[v];
    return new HostPattern(n, starts, Arrays.copyOf(neighbours, count));
  }

  static HostPattern of(HostMatrix matrix) {
    HostPattern pattern =
        new HostPattern(matrix.rows(), matrix.rowStarts(), matrix.columnIndices());
    return of(matrix.rows(), edges -> forEachEdge(pattern, edges));
  }

  static void forEachEdge(HostPattern graph, Edges edges) {
    for (int a = 0; a < graph.rows(); a++)
      for (int k = graph.starts[a]; k < graph.starts[a + 1]; k++) edges.join(a, graph.indices[k]);
  }

  static HostPattern band(int n, int width) {
    return of(
        n,
        edges -> {
          for (int a = 0; a < n; a++)
            for (int b = Math.max(0, a - width); b < a; b++) edges.join(a, b);
        });
  }

  /** A cube of points, each joined to the 26 around it. */
  static HostPattern bricks(int side) {
    int n = side * side * side;
    return of(
        n,
        edges -> {
          for (int a = 0; a < n; a++) {
            for (int b = 0; b < a; b++) {
              int apart = 0;
              for (int step = 1; step < n; step *= side)
                apart = Math.max(apart, Math.abs(a / step % side - b / step % side));
              if (apart == 1) edges.join(a, b);
            }
          }
        });
  }

  /** Each vertex becomes several that are all joined, as with the unknowns of an elastic body. */
  static HostPattern blocks(HostPattern graph, int size) {
    return of(
        size * graph.rows(),
        edges -> {
          Edges block =
              (a, b) -> {
                for (int k = 0; k < size * size; k++)
                  edges.join(size * a + k / size, size * b + k % size);
              };
          forEachEdge(graph, block);
          for (int a = 0; a < graph.rows(); a++) block.join(a, a);
        });
  }

  /** A tetrahedron that is cut, again and again, near the middle of a long edge. */
  static HostPattern tetrahedra(int n, Random random) {
    double[][] points = new double[n][];
    List<List<int[]>> cellsAt = new ArrayList<>();
    int[] whole = {0, 1, 2, 3};
    for (int corner : whole) {
      points[corner] = random.doubles(3, 0, 0.3).toArray();
      if (corner < 3) points[corner][corner]++;
      cellsAt.add(new ArrayList<>(List.of(whole)));
    }
    PriorityQueue<int[]> longest =
        new PriorityQueue<>(Comparator.comparingDouble(e -> -distance(points[e[0]], points[e[1]])));
    for (int a = 0; a < 4; a++) for (int b = 0; b < a; b++) longest.add(new int[] {a, b});
    for (int middle = 4; middle < n; middle++) {
      int[] edge = longest.remove();
      double share = random.nextDouble(0.35, 0.65);
      points[middle] = new double[3];
      Arrays.setAll(
          points[middle], i -> share * points[edge[0]][i] + (1 - share) * points[edge[1]][i]);
      cellsAt.add(new ArrayList<>());
      Set<Integer> around = new TreeSet<>();
      for (int[] cell : List.copyOf(cellsAt.get(edge[0]))) {
        if (!cellsAt.get(edge[1]).contains(cell)) continue;
        for (int corner : cell) {
          cellsAt.get(corner).remove(cell);
          around.add(corner);
        }
        for (int end : edge) {
          int[] half = cell.clone();
          for (int k = 0; k < 4; k++) {
            if (half[k] == end) half[k] = middle;
            cellsAt.get(half[k]).add(half);
          }
        }
      }
      for (int corner : around) longest.add(new int[] {middle, corner});
    }
    return of(n, edges -> longest.forEach(edge -> edges.join(edge[0], edge[1])));
  }

  private static double distance(double[] a, double[] b) {
    return Math.hypot(a[0] - b[0], Math.hypot(a[1] - b[1], a[2] - b[2]));
  }

  static HostPattern random(int n, int count, Random random) {
    return of(
        n,
        edges -> {
          for (int k = 0; k < count; k++) edges.join(random.nextInt(n), random.nextInt(n));
        });
  }

  static int[] shuffled(int n, Random random) {
    int[] order = new int[n];
    for (int k = 0; k < n; k++) {
      int other = random.nextInt(k + 1);
      order[k] = order[other];
      order[other] = k;
    }
    return order;
  }
}
