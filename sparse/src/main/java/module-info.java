import org.jspecify.annotations.NullMarked;

/** Sparse matrices, their products and solvers, and Matrix Market files. */
@NullMarked
@SuppressWarnings("module") // The modules named here are compiled after this one.
module dev.weft.sparse {
  requires static org.jspecify;
  requires transitive dev.weft;

  exports dev.weft.sparse;
  exports dev.weft.sparse.lu;
  exports dev.weft.sparse.internal.pattern to
      dev.weft.gnn,
      dev.weft.optim;
  exports dev.weft.sparse.internal.products to
      dev.weft.gnn;
  exports dev.weft.sparse.internal.schedules to
      dev.weft.optim;
  exports dev.weft.sparse.internal.storage to
      dev.weft.gnn;
  exports dev.weft.sparse.internal.vectors to
      dev.weft.gnn;

  opens dev.weft.sparse to
      dev.weft;
  opens dev.weft.sparse.internal.direct to
      dev.weft;
  opens dev.weft.sparse.internal.direct.lu to
      dev.weft;
  opens dev.weft.sparse.internal.direct.supernodal to
      dev.weft;
  opens dev.weft.sparse.internal.direct.symmetric to
      dev.weft;
  opens dev.weft.sparse.internal.krylov to
      dev.weft;
  opens dev.weft.sparse.internal.multigrid to
      dev.weft;
  opens dev.weft.sparse.internal.pattern to
      dev.weft;
  opens dev.weft.sparse.internal.preconditioners to
      dev.weft;
  opens dev.weft.sparse.internal.products to
      dev.weft;
  opens dev.weft.sparse.internal.schedules to
      dev.weft;
  opens dev.weft.sparse.internal.storage to
      dev.weft;
  opens dev.weft.sparse.internal.vectors to
      dev.weft;
  opens dev.weft.sparse.lu to
      dev.weft;
}
