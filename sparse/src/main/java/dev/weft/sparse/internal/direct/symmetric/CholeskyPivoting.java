package dev.weft.sparse.internal.direct.symmetric;

import dev.weft.DeviceArray;
import dev.weft.Owner;
import dev.weft.sparse.internal.direct.Chosen;
import dev.weft.sparse.internal.direct.Pivoting;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.direct.supernodal.Supernodes;
import dev.weft.sparse.internal.direct.supernodal.SymmetricOrder;
import dev.weft.sparse.internal.ordering.FillReducingOrder;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;

/** A definite matrix is stable in any order, so the pattern alone decides its pivots. */
public record CholeskyPivoting(SupernodalPivots fixed) implements Pivoting {
  /** Refuses a matrix that is not Hermitian, and a factor that does not fit. */
  public static CholeskyPivoting analyse(
      SystemPattern structure, DeviceArray<?> values, double noise, Owner owner) {
    HostPattern graph = Symmetry.checkedGraph(structure, values);
    int n = graph.rows();
    int[] columns =
        FillReducingOrder.of(n, graph.starts, graph.indices, SupernodalPivots.goal(owner.device()));
    Supernodes shape = new Supernodes(graph, new SymmetricOrder(columns, new boolean[n]));
    return new CholeskyPivoting(
        new SupernodalPivots(structure, graph, shape, null, values.type(), noise, owner));
  }

  @Override
  public <T> Chosen<T> choose(
      DeviceArray<T> values, HostValues onHost, boolean first, Owner owner) {
    return new Chosen<>(fixed, null, null);
  }
}
