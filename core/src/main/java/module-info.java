import org.jspecify.annotations.NullMarked;

/** Devices, arrays and kernels: plain Java that runs on GPUs and the CPU. */
@NullMarked
module dev.weft {
  requires static org.jspecify;
  requires jdk.management;

  exports dev.weft;
}
