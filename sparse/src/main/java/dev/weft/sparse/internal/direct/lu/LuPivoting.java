package dev.weft.sparse.internal.direct.lu;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.sparse.internal.direct.Chosen;
import dev.weft.sparse.internal.direct.DirectSettings;
import dev.weft.sparse.internal.direct.Pivoting;
import dev.weft.sparse.internal.direct.Pivots;
import dev.weft.sparse.internal.direct.Refinement;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.direct.supernodal.Balance;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.direct.supernodal.Supernodes;
import dev.weft.sparse.internal.direct.supernodal.SymmetricOrder;
import dev.weft.sparse.internal.ordering.Goal;
import dev.weft.sparse.internal.ordering.PivotOrder;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.internal.vectors.Numbers;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses LU's pivots. Where supernodes would be faster, the device tries them, and rows are only
 * exchanged within a panel. Otherwise, or if that fails, the host eliminates column by column.
 */
public record LuPivoting(SystemPattern structure, DirectSettings settings, Supernodal supernodal)
    implements Pivoting {
  /** When supernodes are tried. Tests of small matrices ask for them always. */
  public enum Supernodal {
    WHERE_FASTER,
    ALWAYS,
    NEVER
  }

  /** Circuits and power grids take fewer operations for each entry of their factors. */
  private static final double DENSE = 100;

  /** With fewer in all, the supernodes' many kernels and stored zeros do not pay. */
  private static final double LEAST_FLOPS = 1e8;

  /** Supernodes have no block triangular form, but are worth this many times its operations. */
  private static final double MORE_FLOPS = 8;

  /** How many times the matrix's entries its symmetric pattern may have. */
  private static final double MORE_ENTRIES = 1.5;

  private static final int LEAST_ROWS = 1000;
  private static final int LONGEST_ROW = 1000;
  private static final double LEAST_SYMMETRY = 0.7;

  @Override
  public <T> @Nullable Chosen<T> choose(
      DeviceArray<T> values, HostValues onHost, boolean first, Owner owner) {
    Analysis analysis =
        Analysis.of(structure.columns, onHost, Numbers.isSingle(values.type()), first);
    if (analysis == null) return null;
    PivotOrder order = orderForSupernodes(analysis, owner.device());
    if (order != null) {
      Owner attempt = owner.add(Owner.open(owner.device()));
      Chosen<T> chosen = trySupernodes(analysis, order, values, attempt);
      if (chosen != null) return chosen;
      owner.release(attempt);
    }
    FactorLayout layout = analysis.eliminate(settings.pivotThreshold());
    return layout == null ? null : new Chosen<>(new LuPivots(layout, owner), null, null);
  }

  /** Null where they would not pay. */
  private @Nullable PivotOrder orderForSupernodes(Analysis analysis, Device device) {
    if (supernodal != Supernodal.WHERE_FASTER)
      return supernodal == Supernodal.ALWAYS ? analysis.orderWhole() : null;
    HostPattern matrix = structure.rows;
    Goal goal = SupernodalPivots.goal(device);
    PivotOrder order = null;
    if (goal == Goal.SHORTEST_CHAINS && suitsGpu(matrix)) {
      order = analysis.orderWhole(goal);
      if (analysis.couplings.length == 0 || !isDense(order)) return order;
    }
    PivotOrder ofBlocks = analysis.order();
    if (order == null && !isDense(ofBlocks)) return null;
    if (order == null) order = analysis.orderWhole();
    double entries =
        (double) order.symmetrized(structure.columns.pattern).entries() + matrix.rows();
    boolean wasteful =
        order.expectedFlops > MORE_FLOPS * ofBlocks.expectedFlops
            || entries > MORE_ENTRIES * matrix.entries();
    return wasteful ? null : order;
  }

  /** There even sparse supernodes are faster, as they shorten the chains of columns. */
  private static boolean suitsGpu(HostPattern matrix) {
    return matrix.rows() >= LEAST_ROWS
        && IntStream.range(0, matrix.rows()).allMatch(row -> matrix.length(row) <= LONGEST_ROW)
        && matrix.symmetry() >= LEAST_SYMMETRY;
  }

  private static boolean isDense(PivotOrder order) {
    return order.expectedFlops >= Math.max(LEAST_FLOPS, DENSE * order.expectedEntries);
  }

  private <T> @Nullable Chosen<T> trySupernodes(
      Analysis analysis, PivotOrder order, DeviceArray<T> values, Owner owner) {
    HostPattern graph = order.symmetrized(structure.columns.pattern);
    Supernodes shape = new Supernodes(graph, new SymmetricOrder(order.columns, order.paired()));
    Balance balance = new Balance(analysis.rowScales, analysis.columnScales, order.columnOfRow());
    double noise = SupernodalPivots.noise(values.type());
    var pivots =
        new SupernodalPivots(structure, graph, shape, balance, values.type(), noise, owner);
    DeviceArray<T> factors = pivots.factor(values, owner);
    if (Analysis.mayFit(order) || Analysis.mayFit(analysis.order())) {
      if (factors == null || !isAccurate(pivots, values, factors, analysis.rowScales)) return null;
      return new Chosen<>(pivots, factors, new LuPivoting(structure, settings, Supernodal.NEVER));
    }
    // With nothing to fall back on, each solve's residual is the only judge.
    if (factors != null) return new Chosen<>(pivots, factors, null);
    throw new IllegalArgumentException(
        "LU met a pivot that is too small, so the matrix may be singular. Its factors are too large for the host to choose other pivots. Use an iterative method");
  }

  /** Whether plain refinement reaches the tolerance for a random right-hand side. */
  private <T> boolean isAccurate(
      Pivots pivots, DeviceArray<T> values, DeviceArray<T> factors, double[] rowScales) {
    DType<T> type = values.type();
    CounterRandom random = CounterRandom.of(rowScales.length);
    try (var _ = Scope.open()) {
      DeviceArray<T> b = DeviceArray.uninitialized(values.device(), type, 1, rowScales.length);
      b.device()
          .forEach(
              b.length(),
              i -> b.store(i, type.fromDouble((random.doubleAt(i) - 0.5) / rowScales[i])));
      Refinement<T> refinement =
          new Refinement<>(
              pivots.substitution(false),
              structure.residuals(false),
              values,
              factors,
              b,
              b.copy(),
              settings.tolerance());
      refinement.correctPlainly(_ -> true, settings.maxRefinementSteps());
      return refinement.worstError() <= settings.tolerance();
    }
  }
}
