import org.jspecify.annotations.NullMarked;

/** Benchmarks of Weft beside its peers. */
@NullMarked
@SuppressWarnings("module") // The command is compiled after this one.
open module dev.weft.bench {
  requires static org.jspecify;
  requires transitive dev.weft;
  requires dev.weft.fem;
  requires dev.weft.geometry;
  requires dev.weft.gnn;
  requires dev.weft.image;
  requires dev.weft.optim;
  requires dev.weft.sparse;
  requires dev.weft.tensor;
  requires java.management;

  exports dev.weft.bench to
      dev.weft.cli;
  exports dev.weft.bench.breadth to
      dev.weft.cli;
  exports dev.weft.bench.peers to
      dev.weft.cli;
  exports dev.weft.bench.timing to
      dev.weft.cli;
}
