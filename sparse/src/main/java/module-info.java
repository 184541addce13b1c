import org.jspecify.annotations.NullMarked;

/** Sparse matrices, their products and solvers, and Matrix Market files. */
@NullMarked
module dev.weft.sparse {
  requires static org.jspecify;
  requires transitive dev.weft;

  exports dev.weft.sparse;
  exports dev.weft.sparse.lu;

  opens dev.weft.sparse to
      dev.weft;
  opens dev.weft.sparse.lu to
      dev.weft;
}
