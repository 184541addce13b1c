import org.jspecify.annotations.NullMarked;

/** Benchmarks of Weft beside its peers. */
@NullMarked
@SuppressWarnings("module") // The command is compiled after this one.
module dev.weft.bench {
  requires static org.jspecify;
  requires transitive dev.weft;
  requires dev.weft.fem;
  requires dev.weft.geometry;
  requires dev.weft.gnn;
  requires dev.weft.sparse;
  requires dev.weft.tensor;

  exports dev.weft.bench to
      dev.weft.cli;

  opens dev.weft.bench to
      dev.weft;
}
