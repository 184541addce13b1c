package dev.weft.sparse.internal.direct.lu;

import dev.weft.sparse.internal.direct.lu.Elimination.Outcome;
import dev.weft.sparse.internal.ordering.BlockTriangularForm;
import dev.weft.sparse.internal.ordering.Goal;
import dev.weft.sparse.internal.ordering.Markowitz;
import dev.weft.sparse.internal.ordering.Matching;
import dev.weft.sparse.internal.ordering.PivotOrder;
import dev.weft.sparse.internal.ordering.Scaling;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.internal.vectors.Numbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The host's part: matches, scales, splits into blocks, orders, and chooses the pivots. */
final class Analysis {
  /** The most entries that the factors can have. */
  static final int MAX_ENTRIES = 500_000_000;

  /** The host's memory that an entry of the factors takes until they are on a device. */
  private static final int BYTES_PER_ENTRY = 48;

  /** Below this many multiplications, another ordering costs too little to leave untried. */
  private static final long CHEAP_WORK = 1_000_000;

  /** The steps that the second ordering may take for each one of the first factorization. */
  private static final int PATIENCE = 50;

  /** The matrix by columns, and where each of those entries is in the caller's values. */
  final HostPattern.Derived matrix;

  final double[] rowScales;
  final double[] columnScales;

  /** The entries of {@link #matrix} that lie between blocks. */
  final int[] couplings;

  private final int[] matched;
  private final boolean thorough;
  private final HostValues whole;
  private final HostPattern blocks;
  private final HostValues scaled;
  private @Nullable PivotOrder order;

  private Analysis(
      HostPattern.Derived matrix,
      HostValues values,
      Matching matching,
      boolean single,
      boolean thorough) {
    HostPattern columns = matrix.pattern;
    int n = columns.rows();
    this.matrix = matrix;
    this.thorough = thorough;
    matched = matching.rowOfColumn;
    Scaling scales = Scaling.of(columns, values, matching, single);
    rowScales = Arrays.stream(scales.rows).mapToDouble(Numbers::powerOfTwo).toArray();
    columnScales = Arrays.stream(scales.columns).mapToDouble(Numbers::powerOfTwo).toArray();
    int[] columnOfRow = HostIndices.inverse(matched);
    int[] blockOf = BlockTriangularForm.ofColumns(columns, columnOfRow);
    IntStream.Builder between = IntStream.builder();
    whole = values;
    blocks = HostPattern.square(n, columns.entries());
    scaled = values.zeros(columns.entries());
    int kept = 0;
    for (int column = 0; column < n; column++) {
      for (int entry = columns.starts[column]; entry < columns.starts[column + 1]; entry++) {
        int row = columns.indices[entry];
        whole.setScaled(entry, values, entry, scales.rows[row] + scales.columns[column]);
        if (blockOf[columnOfRow[row]] == blockOf[column]) {
          scaled.setScaled(kept, whole, entry, 0);
          blocks.indices[kept++] = row;
        } else {
          between.add(entry);
        }
      }
      blocks.starts[column + 1] = kept;
    }
    couplings = between.build().toArray();
  }

  /**
   * Matches, scales and orders. Null if there is no matching, so that the matrix is singular.
   *
   * @param values finite numbers, row by row
   * @param single whether the factors will be in single precision
   * @param thorough whether to try every ordering, which pays if the pivots are used many times
   */
  static @Nullable Analysis of(
      HostPattern.Derived matrix, HostValues values, boolean single, boolean thorough) {
    HostValues byColumns = values.zeros(matrix.sources.length);
    for (int entry = 0; entry < matrix.sources.length; entry++)
      byColumns.setScaled(entry, values, matrix.sources[entry], 0);
    Matching matching = Matching.of(matrix.pattern, byColumns);
    return matching == null ? null : new Analysis(matrix, byColumns, matching, single, thorough);
  }

  /** Of the blocks on the diagonal. */
  PivotOrder order() {
    if (order == null) order = orderGraph(blocks, scaled, leastFill());
    return order;
  }

  /** An order that also suits the entries between the blocks. */
  PivotOrder orderWhole() {
    return couplings.length == 0 ? order() : orderWhole(leastFill());
  }

  PivotOrder orderWhole(Goal goal) {
    return orderGraph(matrix.pattern, whole, goal);
  }

  private Goal leastFill() {
    return thorough ? Goal.LEAST_FILL : Goal.LITTLE_FILL;
  }

  /** Whether the host has room for the entries that the order expects. */
  static boolean mayFit(PivotOrder order) {
    return order.expectedEntries <= limit();
  }

  /** Chooses the pivots column by column. Null if the matrix is singular. */
  @Nullable FactorLayout eliminate(double threshold) {
    Elimination factors = sparsest(threshold);
    return factors.outcome == Outcome.SINGULAR ? null : new FactorLayout(this, factors);
  }

  private Elimination sparsest(double threshold) {
    long limit = limit();
    double symmetry = blocks.symmetry();
    PivotOrder order = order();
    // For a symmetric pattern the estimate is close, and no other order would halve it.
    if (symmetry == 1 && order.expectedEntries > 2.0 * limit) throw tooFull(limit);
    Elimination first = new Elimination(blocks, scaled, order, threshold, limit);
    if (first.outcome == Outcome.SINGULAR) return first;

    boolean fits = first.outcome == Outcome.FACTORED;
    boolean suitsGraph = fits && symmetry > 0.9 && first.entries() <= 1.2 * order.expectedEntries;
    if (suitsGraph && !(thorough && first.work < CHEAP_WORK)) return first;
    if (fits) limit = first.entries() - 1L;
    double patience = PATIENCE * ((double) first.work + blocks.entries());
    // A stricter threshold, so that rounding does not turn the same pivots down afterwards.
    PivotOrder other = Markowitz.order(blocks, scaled, Math.min(1, 2 * threshold), limit, patience);
    if (other != null) {
      Elimination second = new Elimination(blocks, scaled, other, threshold, limit);
      if (second.outcome != Outcome.TOO_FULL) return second;
    }
    if (!fits) throw tooFull(limit);
    return first;
  }

  private PivotOrder orderGraph(HostPattern pattern, HostValues values, Goal goal) {
    double mirrored = pattern.symmetry();
    // Both ways order the same graph if the diagonal is matched.
    boolean movesRows = IntStream.range(0, matched.length).anyMatch(k -> matched[k] != k);
    List<PivotOrder> orders = new ArrayList<>();
    if (movesRows && mirrored > 0.5)
      orders.add(PivotOrder.ofPaired(pattern, values, matched, goal));
    if (!movesRows || mirrored < 1) orders.add(PivotOrder.ofMatched(pattern, matched, goal));
    return orders.stream().min(Comparator.comparingDouble(o -> o.expectedEntries)).orElseThrow();
  }

  private static long limit() {
    return Math.min(MAX_ENTRIES, Runtime.getRuntime().maxMemory() / BYTES_PER_ENTRY);
  }

  private static IllegalArgumentException tooFull(long limit) {
    return new IllegalArgumentException(
        "The LU factors would have more than "
            + limit
            + " entries, the most that "
            + (limit < MAX_ENTRIES ? "Java's heap has room for" : "they can have")
            + ". Use an iterative method");
  }
}
