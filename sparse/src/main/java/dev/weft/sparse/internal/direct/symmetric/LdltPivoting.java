package dev.weft.sparse.internal.direct.symmetric;

import dev.weft.DeviceArray;
import dev.weft.Owner;
import dev.weft.sparse.internal.direct.Chosen;
import dev.weft.sparse.internal.direct.Pivoting;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.direct.supernodal.Balance;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.direct.supernodal.Supernodes;
import dev.weft.sparse.internal.direct.supernodal.SymmetricOrder;
import dev.weft.sparse.internal.ordering.Goal;
import dev.weft.sparse.internal.ordering.Matching;
import dev.weft.sparse.internal.ordering.PivotOrder;
import dev.weft.sparse.internal.ordering.Scaling;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.internal.vectors.Numbers;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the pivots of an indefinite matrix. A matching scales it and pairs its columns, and the
 * device tries an order that keeps the pairs together. Only if those factors are inaccurate does
 * the host eliminate, to find an order that is stable.
 *
 * @param graph the pattern without its diagonal
 */
public record LdltPivoting(SystemPattern structure, HostPattern graph, double threshold)
    implements Pivoting {
  /** Refuses a matrix that is not Hermitian. */
  public static LdltPivoting of(SystemPattern structure, DeviceArray<?> values, double threshold) {
    return new LdltPivoting(structure, Symmetry.checkedGraph(structure, values), threshold);
  }

  @Override
  public <T> @Nullable Chosen<T> choose(
      DeviceArray<T> values, HostValues onHost, boolean first, Owner owner) {
    HostPattern rows = structure.rows;
    Matching matching = Matching.of(rows, onHost);
    if (matching == null) return null;
    Scaling scaling = Scaling.of(rows, onHost, matching, Numbers.isSingle(values.type()));
    int[] exponents = new int[rows.rows()];
    Arrays.setAll(exponents, i -> (scaling.rows[i] + scaling.columns[i]) >> 1);
    double[] scales = Arrays.stream(exponents).mapToDouble(Numbers::powerOfTwo).toArray();
    Balance balance = new Balance(scales, scales, null);
    HostValues scaled = onHost.zeros(rows.entries());
    for (int row = 0; row < rows.rows(); row++) {
      for (int entry = rows.starts[row]; entry < rows.starts[row + 1]; entry++)
        scaled.setScaled(entry, onHost, entry, exponents[row] + exponents[rows.indices[entry]]);
    }

    Goal goal = SupernodalPivots.goal(owner.device());
    PivotOrder order = PivotOrder.ofPaired(rows, scaled, matching.rowOfColumn, goal);
    Supernodes shape = new Supernodes(graph, new SymmetricOrder(order.columns, order.paired()));
    double noise = SupernodalPivots.noise(values.type());
    Owner attempt = owner.add(Owner.open(owner.device()));
    var pivots =
        new SupernodalPivots(structure, graph, shape, balance, values.type(), noise, attempt);
    DeviceArray<T> factors = pivots.factor(values, attempt);
    if (factors != null
        && InertiaCheck.holds(
            structure, values, factors, pivots.substitution(false), pivots.scales()))
      return new Chosen<>(pivots, factors, null);
    owner.release(attempt);

    SymmetricOrder stable = DelayedPivots.order(rows, scaled, graph, shape, threshold, noise);
    if (stable == null) return null;
    shape = new Supernodes(graph, stable);
    pivots = new SupernodalPivots(structure, graph, shape, balance, values.type(), noise, owner);
    factors = pivots.factor(values, owner);
    return factors == null ? null : new Chosen<>(pivots, factors, null);
  }
}
