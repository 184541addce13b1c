import org.jspecify.annotations.NullMarked;

/** Devices, arrays and kernels: plain Java that runs on GPUs and the CPU. */
@NullMarked
@SuppressWarnings("module") // The modules named here are compiled after this one.
module dev.weft {
  requires static org.jspecify;
  requires jdk.jfr;
  requires jdk.management;

  exports dev.weft;
  exports dev.weft.math;
  exports dev.weft.parallel;

  uses dev.weft.Routine;

  exports dev.weft.parallel.internal.scan to
      dev.weft.tensor;
  exports dev.weft.internal.backend to
      dev.weft.cli,
      dev.weft.tensor;
  exports dev.weft.internal.foreign to
      dev.weft.gnn,
      dev.weft.tensor;
  exports dev.weft.internal.tuning to
      dev.weft.fem,
      dev.weft.geometry,
      dev.weft.gnn,
      dev.weft.image,
      dev.weft.sparse,
      dev.weft.tensor;
  exports dev.weft.internal.io to
      dev.weft.cli,
      dev.weft.fem,
      dev.weft.geometry,
      dev.weft.gnn,
      dev.weft.image,
      dev.weft.optim,
      dev.weft.sparse,
      dev.weft.tensor;
  exports dev.weft.internal.text to
      dev.weft.geometry,
      dev.weft.gnn,
      dev.weft.optim,
      dev.weft.sparse;
  exports dev.weft.internal.lang to
      dev.weft.geometry,
      dev.weft.optim,
      dev.weft.tensor;
  exports dev.weft.internal.runtime to
      dev.weft.cli,
      dev.weft.tensor;
  exports dev.weft.internal.process to
      dev.weft.cli;
}
