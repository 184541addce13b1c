import org.jspecify.annotations.NullMarked;

/** Sparse tensors with gradients, and the sampling and partitioning of graphs. */
@NullMarked
module dev.weft.gnn {
  requires static org.jspecify;
  requires transitive dev.weft;
  requires transitive dev.weft.sparse;
  requires transitive dev.weft.tensor;

  exports dev.weft.gnn;

  opens dev.weft.gnn to
      dev.weft;
}
