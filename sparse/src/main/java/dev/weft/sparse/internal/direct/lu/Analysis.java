package dev.weft.sparse.internal.direct.lu;

import dev.weft.sparse.internal.direct.lu.Elimination.Outcome;
import dev.weft.sparse.internal.ordering.BlockTriangularForm;
import dev.weft.sparse.internal.ordering.Markowitz;
import dev.weft.sparse.internal.ordering.Matching;
import dev.weft.sparse.internal.ordering.PivotOrder;
import dev.weft.sparse.internal.ordering.Scaling;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import java.util.ArrayList;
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

  final int[] rowExponents;
  final int[] columnExponents;

  /** The entries of {@link #matrix} that lie between blocks. */
  final int[] couplings;

  private final int[] matched;
  private final HostPattern blocks;
  private final HostValues scaled;

  private Analysis(
      HostPattern.Derived matrix, HostValues values, Matching matching, boolean single) {
    HostPattern columns = matrix.pattern;
    int n = columns.rows();
    this.matrix = matrix;
    matched = matching.rowOfColumn;
    Scaling scales = Scaling.of(columns, values, matching, single);
    rowExponents = scales.rows;
    columnExponents = scales.columns;
    int[] columnOfRow = HostIndices.inverse(matched);
    int[] blockOf = BlockTriangularForm.ofColumns(columns, columnOfRow);
    IntStream.Builder between = IntStream.builder();
    blocks = HostPattern.square(n, columns.entries());
    scaled = values.zeros(columns.entries());
    int kept = 0;
    for (int column = 0; column < n; column++) {
      for (int entry = columns.starts[column]; entry < columns.starts[column + 1]; entry++) {
        int row = columns.indices[entry];
        if (blockOf[columnOfRow[row]] == blockOf[column]) {
          scaled.setScaled(kept, values, entry, rowExponents[row] + columnExponents[column]);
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
   * Null if the matrix is singular.
   *
   * @param values finite numbers, row by row
   * @param single whether the factors will be in single precision
   * @param thorough whether to try every ordering, which pays if the pivots are used many times
   */
  static @Nullable FactorLayout run(
      HostPattern.Derived matrix,
      HostValues values,
      double threshold,
      boolean single,
      boolean thorough) {
    HostValues byColumns = values.zeros(matrix.sources.length);
    for (int entry = 0; entry < matrix.sources.length; entry++)
      byColumns.setScaled(entry, values, matrix.sources[entry], 0);
    Matching matching = Matching.of(matrix.pattern, byColumns);
    if (matching == null) return null;
    Analysis analysis = new Analysis(matrix, byColumns, matching, single);
    Elimination factors = analysis.eliminate(threshold, thorough);
    return factors.outcome == Outcome.SINGULAR ? null : new FactorLayout(analysis, factors);
  }

  private Elimination eliminate(double threshold, boolean thorough) {
    long limit = Math.min(MAX_ENTRIES, Runtime.getRuntime().maxMemory() / BYTES_PER_ENTRY);
    double symmetry = blocks.symmetry();
    PivotOrder order = orderGraph(symmetry, thorough, limit);
    Elimination first = new Elimination(blocks, scaled, order, threshold, limit);
    if (first.outcome == Outcome.SINGULAR) return first;

    boolean fits = first.outcome == Outcome.FACTORED;
    boolean suitsGraph = fits && symmetry > 0.9 && first.entries() <= 1.2 * order.expectedEntries;
    if (suitsGraph && !(thorough && first.work < CHEAP_WORK)) return first;
    if (fits) limit = first.entries() - 1L;
    double patience = PATIENCE * ((double) first.work + blocks.entries());
    // A stricter threshold, so that rounding does not turn the same pivots down afterwards.
    order = Markowitz.order(blocks, scaled, Math.min(1, 2 * threshold), limit, patience);
    if (order != null) {
      Elimination second = new Elimination(blocks, scaled, order, threshold, limit);
      if (second.outcome != Outcome.TOO_FULL) return second;
    }
    if (!fits) throw tooFull(limit);
    return first;
  }

  private PivotOrder orderGraph(double symmetry, boolean thorough, long limit) {
    List<PivotOrder> orders = new ArrayList<>();
    if (symmetry > 0.5) orders.add(PivotOrder.ofPaired(blocks, scaled, matched, thorough));
    if (symmetry < 1) orders.add(PivotOrder.ofMatched(blocks, matched, thorough));
    // For a symmetric pattern the estimate is close, and no other order would halve it.
    if (symmetry == 1 && orders.getFirst().expectedEntries > 2.0 * limit) throw tooFull(limit);
    return orders.stream().min(Comparator.comparingDouble(o -> o.expectedEntries)).orElseThrow();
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
