import org.jspecify.annotations.NullMarked;

/** An interior-point solver for sparse nonlinear programs, and optimal power flow. */
@NullMarked
module dev.weft.optim {
  requires static org.jspecify;
  requires transitive dev.weft.sparse;

  exports dev.weft.optim;
  exports dev.weft.optim.modeling;
  exports dev.weft.optim.opf;

  opens dev.weft.optim to
      dev.weft;
  opens dev.weft.optim.internal.barrier to
      dev.weft;
  opens dev.weft.optim.internal.kkt to
      dev.weft;
  opens dev.weft.optim.internal.model to
      dev.weft;
  opens dev.weft.optim.modeling to
      dev.weft;
  opens dev.weft.optim.opf.internal.formulation to
      dev.weft;
}
