import org.jspecify.annotations.NullMarked;

/** Lazy fused tensors, dense linear algebra, FFT and NumPy files. */
@NullMarked
module dev.weft.tensor {
  requires static org.jspecify;
  requires transitive dev.weft;
  requires org.bytedeco.javacpp;
  requires org.bytedeco.openblas;
  requires JTransforms;

  exports dev.weft.tensor;

  opens dev.weft.tensor to
      dev.weft;

  provides dev.weft.Routine with
      dev.weft.tensor.Routines.Matmul,
      dev.weft.tensor.Routines.Fourier;
}
