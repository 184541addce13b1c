package dev.weft.gnn;

import dev.weft.tensor.Tensor;

/** A graph from a list of edges. Its tensors belong to the scope that it was read in. */
public final class EdgeList {
  private final SparseTensor adjacency;
  private final Tensor ids;

  EdgeList(SparseTensor adjacency, Tensor ids) {
    this.adjacency = adjacency;
    this.ids = ids;
  }

  /** An entry for each line, in the row of its first node. Weights, if there are any, are f64. */
  public SparseTensor adjacency() {
    return adjacency;
  }

  /** Each node's id in the file, ascending, as i64. */
  public Tensor ids() {
    return ids;
  }
}
