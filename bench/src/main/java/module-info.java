import org.jspecify.annotations.NullMarked;

/** Benchmarks of Weft beside its peers. */
@NullMarked
module dev.weft.bench {
  requires static org.jspecify;
  requires transitive dev.weft;
  requires dev.weft.fem;
  requires dev.weft.geometry;
  requires dev.weft.gnn;
  requires dev.weft.sparse;
  requires dev.weft.tensor;

  exports dev.weft.bench;

  opens dev.weft.bench to
      dev.weft;
}
