package dev.weft.sparse.internal.direct.lu;

import dev.weft.CounterRandom;
import dev.weft.DType;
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
import dev.weft.sparse.internal.ordering.PivotOrder;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.internal.vectors.Numbers;
import org.jspecify.annotations.Nullable;

/**
 * Chooses LU's pivots. Dense factors are tried as supernodes on the device, where rows are only
 * exchanged within a panel. Otherwise, or if that fails, the host eliminates column by column.
 */
public record LuPivoting(SystemPattern structure, DirectSettings settings, Supernodal supernodal)
    implements Pivoting {
  /** When supernodes are tried. Tests of small matrices ask for them always. */
  public enum Supernodal {
    WHERE_DENSE,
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

  @Override
  public <T> @Nullable Chosen<T> choose(
      DeviceArray<T> values, HostValues onHost, boolean first, Owner owner) {
    Analysis analysis =
        Analysis.of(structure.columns, onHost, Numbers.isSingle(values.type()), first);
    if (analysis == null) return null;
    double least = Math.max(LEAST_FLOPS, DENSE * analysis.order.expectedEntries);
    boolean dense = supernodal == Supernodal.WHERE_DENSE && analysis.order.expectedFlops >= least;
    if (dense || supernodal == Supernodal.ALWAYS) {
      Owner attempt = owner.add(Owner.open(owner.device()));
      Chosen<T> chosen = trySupernodes(analysis, values, attempt);
      if (chosen != null) return chosen;
      owner.release(attempt);
    }
    FactorLayout layout = analysis.eliminate(settings.pivotThreshold());
    return layout == null ? null : new Chosen<>(new LuPivots(layout, owner), null, null);
  }

  private <T> @Nullable Chosen<T> trySupernodes(
      Analysis analysis, DeviceArray<T> values, Owner owner) {
    HostPattern matrix = structure.columns.pattern;
    PivotOrder order = analysis.orderWhole();
    HostPattern graph = order.symmetrized(matrix);
    boolean wasteful =
        order.expectedFlops > MORE_FLOPS * analysis.order.expectedFlops
            || (double) graph.entries() + graph.rows() > MORE_ENTRIES * matrix.entries();
    if (wasteful && supernodal != Supernodal.ALWAYS) return null;

    Supernodes shape = new Supernodes(graph, new SymmetricOrder(order.columns, order.paired()));
    Balance balance = new Balance(analysis.rowScales, analysis.columnScales, order.columnOfRow());
    var pivots = new SupernodalPivots(structure, graph, shape, balance, values.type(), owner);
    DeviceArray<T> factors = pivots.factor(values, owner);
    if (analysis.mayFit()) {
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
