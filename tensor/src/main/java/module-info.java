import org.jspecify.annotations.NullMarked;

/** Lazy fused tensors, dense linear algebra, FFT, and NumPy and safetensors files. */
@NullMarked
module dev.weft.tensor {
  requires static org.jspecify;
  requires transitive dev.weft;
  requires com.google.gson;
  requires org.bytedeco.javacpp;
  requires org.bytedeco.openblas;
  requires JTransforms;

  exports dev.weft.tensor;

  opens dev.weft.tensor to
      dev.weft;
  opens dev.weft.tensor.internal.elements to
      dev.weft;
  opens dev.weft.tensor.internal.graph to
      dev.weft;
  opens dev.weft.tensor.internal.kernels to
      dev.weft;
  opens dev.weft.tensor.internal.kernels.attention to
      dev.weft;
  opens dev.weft.tensor.internal.kernels.batched to
      dev.weft;
  opens dev.weft.tensor.internal.kernels.columns to
      dev.weft;
  opens dev.weft.tensor.internal.kernels.fft to
      dev.weft;
  opens dev.weft.tensor.internal.kernels.products to
      dev.weft;
  opens dev.weft.tensor.internal.kernels.signal to
      dev.weft;
  opens dev.weft.tensor.internal.layout to
      dev.weft;
  opens dev.weft.tensor.internal.linalg to
      dev.weft;
  opens dev.weft.tensor.internal.nn to
      dev.weft;
  opens dev.weft.tensor.internal.ops to
      dev.weft;
  opens dev.weft.tensor.internal.reductions to
      dev.weft;
  opens dev.weft.tensor.internal.schedule to
      dev.weft;
  opens dev.weft.tensor.internal.signal to
      dev.weft;
  opens dev.weft.tensor.internal.sorting to
      dev.weft;
  opens dev.weft.tensor.internal.statistics to
      dev.weft;
  opens dev.weft.tensor.internal.vendor to
      dev.weft;

  provides dev.weft.Routine with
      dev.weft.tensor.internal.vendor.MatmulRoutine,
      dev.weft.tensor.internal.vendor.FftRoutine;
}
