package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import java.util.Arrays;
import java.util.stream.IntStream;

/** An order of the columns, with the row that each would like as its pivot. */
public final class PivotOrder {
  /** Two columns whose scaled diagonals are this large have no need of each other's rows. */
  private static final double LARGE = 0.05;

  public final int[] columns;
  public final int[] rowOfColumn;

  /** The entries of L and U if every column gets its row. */
  public final double expectedEntries;

  /** The multiplications and additions of that, or NaN if they are not known. */
  public final double expectedFlops;

  private final boolean inPairs;

  PivotOrder(int[] columns, int[] rowOfColumn, double expectedEntries) {
    this.columns = columns;
    this.rowOfColumn = rowOfColumn;
    this.expectedEntries = expectedEntries;
    expectedFlops = Double.NaN;
    inPairs = false;
  }

  private PivotOrder(int[] columns, int[] rowOfColumn, EliminationTree tree, boolean inPairs) {
    this.columns = columns;
    this.rowOfColumn = rowOfColumn;
    this.inPairs = inPairs;
    expectedEntries = 2.0 * tree.entries() - columns.length;
    expectedFlops = 2 * tree.flops();
  }

  /** Moves the matched entries to the diagonal, and orders that pattern plus its transpose. */
  public static PivotOrder ofMatched(HostPattern pattern, int[] matched, Goal goal) {
    Graph graph = graph(pattern, HostIndices.inverse(matched));
    int[] order = FillReducingOrder.of(graph, goal);
    return new PivotOrder(order, matched, new EliminationTree(graph, order), false);
  }

  /**
   * For a symmetric pattern, which moving rows would spoil. The matching's cycles are cut into
   * pairs of columns that take each other's rows, and each pair is ordered as one node.
   */
  public static PivotOrder ofPaired(
      HostPattern pattern, HostValues scaled, int[] matched, Goal goal) {
    int[] partners = pair(pattern, scaled, matched);
    int n = partners.length;
    int[] nodeOf = new int[n];
    int[] firstOf = new int[n];
    int[] weights = new int[n];
    int nodes = 0;
    for (int column = 0; column < n; column++) {
      if (partners[column] < column) continue;
      nodeOf[column] = nodeOf[partners[column]] = nodes;
      firstOf[nodes] = column;
      weights[nodes++] = partners[column] == column ? 1 : 2;
    }
    Graph graph = graph(pattern, nodeOf, nodeOf, Arrays.copyOf(weights, nodes));
    int[] order = FillReducingOrder.of(graph, goal);
    int[] columns = new int[n];
    int step = 0;
    for (int node : order) {
      int column = firstOf[node];
      columns[step++] = column;
      if (partners[column] != column) columns[step++] = partners[column];
    }
    return new PivotOrder(columns, partners, new EliminationTree(graph, order), true);
  }

  /** Whether each step's column is the first of a pair. */
  public boolean[] paired() {
    boolean[] paired = new boolean[columns.length];
    for (int step = 0; inPairs && step + 1 < columns.length; step++)
      paired[step] = rowOfColumn[columns[step]] == columns[step + 1];
    return paired;
  }

  /** The column on whose diagonal element each row belongs. A pair's rows stay where they are. */
  public int[] columnOfRow() {
    return inPairs
        ? IntStream.range(0, columns.length).toArray()
        : HostIndices.inverse(rowOfColumn);
  }

  /** The pattern with its rows there, plus its transpose, and without the diagonal. */
  public HostPattern symmetrized(HostPattern pattern) {
    Graph graph = graph(pattern, columnOfRow());
    return new HostPattern(graph.size, graph.starts, graph.neighbours);
  }

  /** Whether moving each column's row to the diagonal takes an odd number of exchanges. */
  public static boolean isOdd(int[] rowOfColumn) {
    int[] rows = rowOfColumn.clone();
    boolean odd = false;
    for (int column = 0; column < rows.length; column++) {
      for (int row; (row = rows[column]) != column; odd = !odd) {
        rows[column] = rows[row];
        rows[row] = row;
      }
    }
    return odd;
  }

  /** A cycle of odd length leaves out the column with the largest diagonal. */
  private static int[] pair(HostPattern pattern, HostValues scaled, int[] matched) {
    int[] partners = HostIndices.filled(matched.length, -1);
    for (int start = 0; start < matched.length; start++) {
      if (partners[start] >= 0) continue;
      int length = 1;
      int column = start;
      for (int other = matched[start]; other != start; other = matched[other]) {
        length++;
        if (diagonal(pattern, scaled, other) > diagonal(pattern, scaled, column)) column = other;
      }
      if (length % 2 == 1) {
        partners[column] = column;
        column = matched[column];
      }
      for (; partners[column] < 0; column = matched[matched[column]]) {
        partners[column] = matched[column];
        partners[matched[column]] = column;
      }
    }
    for (int column = 0; column < partners.length; column++) {
      int partner = partners[column];
      if (diagonal(pattern, scaled, column) >= LARGE
          && diagonal(pattern, scaled, partner) >= LARGE) {
        partners[column] = column;
        partners[partner] = partner;
      }
    }
    return partners;
  }

  private static double diagonal(HostPattern pattern, HostValues values, int column) {
    int entry = pattern.find(column, column);
    return entry < 0 ? 0 : values.magnitude(entry);
  }

  private static Graph graph(HostPattern pattern, int[] columnOfRow) {
    int n = columnOfRow.length;
    return graph(pattern, columnOfRow, IntStream.range(0, n).toArray(), HostIndices.filled(n, 1));
  }

  /** Joins the nodes of each entry's row and column. */
  private static Graph graph(
      HostPattern pattern, int[] nodeOfRow, int[] nodeOfColumn, int[] weights) {
    int nodes = weights.length;
    int[] starts = new int[nodes + 1];
    for (int column = 0; column < pattern.rows(); column++) {
      starts[nodeOfColumn[column]] += pattern.length(column);
      for (int entry = pattern.starts[column]; entry < pattern.starts[column + 1]; entry++)
        starts[nodeOfRow[pattern.indices[entry]]]++;
    }
    for (int node = 0; node < nodes; node++) starts[node + 1] += starts[node];
    int[] neighbours = new int[Math.multiplyExact(2, pattern.entries())];
    for (int column = 0; column < pattern.rows(); column++) {
      for (int entry = pattern.starts[column]; entry < pattern.starts[column + 1]; entry++) {
        int a = nodeOfColumn[column];
        int b = nodeOfRow[pattern.indices[entry]];
        neighbours[--starts[a]] = b;
        neighbours[--starts[b]] = a;
      }
    }
    int[] seenBy = HostIndices.filled(nodes, -1);
    int kept = 0;
    for (int node = 0; node < nodes; node++) {
      int edge = starts[node];
      starts[node] = kept;
      seenBy[node] = node;
      for (; edge < starts[node + 1]; edge++) {
        int neighbour = neighbours[edge];
        if (seenBy[neighbour] != node) neighbours[kept++] = neighbour;
        seenBy[neighbour] = node;
      }
    }
    starts[nodes] = kept;
    return new Graph(starts, neighbours, weights);
  }
}
