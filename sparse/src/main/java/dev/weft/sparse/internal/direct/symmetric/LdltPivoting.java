package dev.weft.sparse.internal.direct.symmetric;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.sparse.internal.direct.Pivoting;
import dev.weft.sparse.internal.direct.Pivots;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.direct.supernodal.Supernodes;
import dev.weft.sparse.internal.direct.supernodal.SymmetricOrder;
import dev.weft.sparse.internal.ordering.FillReducingOrder;
import dev.weft.sparse.internal.ordering.Matching;
import dev.weft.sparse.internal.ordering.PivotOrder;
import dev.weft.sparse.internal.ordering.Scaling;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.internal.vectors.Numbers;
import java.util.Arrays;
import java.util.stream.IntStream;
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
  public @Nullable Pivots choose(
      DeviceArray<?> values, HostValues onHost, boolean first, Owner owner) {
    HostPattern rows = structure.rows;
    Matching matching = Matching.of(rows, onHost);
    if (matching == null) return null;
    Scaling scaling = Scaling.of(rows, onHost, matching, Numbers.isSingle(values.type()));
    int[] exponents = new int[rows.rows()];
    Arrays.setAll(exponents, i -> (scaling.rows[i] + scaling.columns[i]) >> 1);
    double[] scales = Arrays.stream(exponents).mapToDouble(Numbers::powerOfTwo).toArray();
    HostValues scaled = onHost.zeros(rows.entries());
    for (int row = 0; row < rows.rows(); row++) {
      for (int entry = rows.starts[row]; entry < rows.starts[row + 1]; entry++)
        scaled.setScaled(entry, onHost, entry, exponents[row] + exponents[rows.indices[entry]]);
    }

    Supernodes shape = new Supernodes(graph, keepingPairs(partners(scaled, matching)));
    Owner attempt = owner.add(Owner.open(owner.device()));
    SupernodalPivots pivots =
        new SupernodalPivots(structure, graph, shape, scales, values.type(), attempt);
    if (suit(pivots, values, true)) return pivots;
    owner.release(attempt);

    double noise = SupernodalPivots.noise(values.type());
    SymmetricOrder stable = DelayedPivots.order(rows, scaled, graph, shape, threshold, noise);
    if (stable == null) return null;
    shape = new Supernodes(graph, stable);
    pivots = new SupernodalPivots(structure, graph, shape, scales, values.type(), owner);
    return suit(pivots, values, false) ? pivots : null;
  }

  /** Each column's partner in a 2 x 2 pivot, or itself. */
  private int[] partners(HostValues scaled, Matching matching) {
    // Pairs depend on the diagonal alone, and without the rest no time goes into ordering them.
    int n = graph.rows();
    HostValues diagonal = scaled.zeros(n);
    for (int i = 0; i < n; i++) {
      int entry = structure.rows.find(i, i);
      if (entry >= 0) diagonal.setScaled(i, scaled, entry, 0);
    }
    HostPattern identity = HostPattern.grouping(IntStream.range(0, n).toArray(), n);
    return PivotOrder.ofPaired(identity, diagonal, matching.rowOfColumn, false).rowOfColumn;
  }

  /** Orders the graph in which each pair is one vertex. */
  private SymmetricOrder keepingPairs(int[] partners) {
    int n = partners.length;
    int[] leaders = IntStream.range(0, n).filter(column -> partners[column] >= column).toArray();
    int[] vertexOf = new int[n];
    for (int v = 0; v < leaders.length; v++)
      vertexOf[leaders[v]] = vertexOf[partners[leaders[v]]] = v;
    HostPattern members = HostPattern.grouping(vertexOf, leaders.length);
    int[] starts = new int[leaders.length + 1];
    int[] neighbours = new int[graph.entries()];
    int[] seenBy = HostIndices.filled(leaders.length, -1);
    int edges = 0;
    for (int v = 0; v < leaders.length; v++) {
      seenBy[v] = v;
      for (int at = members.starts[v]; at < members.starts[v + 1]; at++) {
        int column = members.indices[at];
        for (int edge = graph.starts[column]; edge < graph.starts[column + 1]; edge++) {
          int other = vertexOf[graph.indices[edge]];
          if (seenBy[other] != v) neighbours[edges++] = other;
          seenBy[other] = v;
        }
      }
      starts[v + 1] = edges;
    }
    SymmetricOrder order = new SymmetricOrder(new int[n], new boolean[n]);
    int step = 0;
    for (int v : FillReducingOrder.of(leaders.length, starts, Arrays.copyOf(neighbours, edges))) {
      order.paired[step] = members.length(v) == 2;
      for (int at = members.starts[v]; at < members.starts[v + 1]; at++)
        order.columns[step++] = members.indices[at];
    }
    return order;
  }

  /** Whether the device meets no bad pivot, and if asked, whether the factors are accurate too. */
  private <T> boolean suit(SupernodalPivots pivots, DeviceArray<T> values, boolean accurately) {
    Device device = values.device();
    try (var _ = Scope.open()) {
      DeviceArray<T> factors = DeviceArray.uninitialized(device, values.type(), 1, pivots.slots());
      I32Array flags = I32Array.uninitialized(device, 1);
      pivots.refactor(values, factors, flags, 0);
      if (flags.get(0) != 0) return false;
      return !accurately
          || InertiaCheck.holds(
              structure, values, factors, pivots.substitution(false), pivots.scales());
    }
  }
}
