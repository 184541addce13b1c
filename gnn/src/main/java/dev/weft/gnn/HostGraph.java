package dev.weft.gnn;

import dev.weft.Scope;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/** An undirected graph without loops or repeats, on the host. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record HostGraph(int[] starts, int[] neighbours, double @Nullable [] weights) {
  /** An edge in either direction joins two nodes, and its weight is the greater of the two. */
  static HostGraph of(SparseTensor a, boolean weighted) {
    try (var _ = Scope.open()) {
      SparseTensor source =
          weighted ? Structure.coalesce(a.cast(ScalarType.F64)) : a.withoutValues();
      SparseTensor graph =
          Structure.symmetric(Structure.withoutDiagonal(source, 0), Aggregation.MAX);
      Tensor weights = graph.weights();
      return new HostGraph(
          graph.pattern().rowStarts.toArray(),
          graph.pattern().columnIndices.toArray(),
          weights == null ? null : weights.toDoubleArray());
    }
  }

  int nodes() {
    return starts.length - 1;
  }

  int degree(int node) {
    return starts[node + 1] - starts[node];
  }
}
