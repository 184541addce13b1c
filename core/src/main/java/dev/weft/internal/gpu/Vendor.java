package dev.weft.internal.gpu;

import dev.weft.internal.cpp.Dialect;
import dev.weft.internal.ir.Feature;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** One maker's software: where it is, and how it is asked to compile. */
public enum Vendor {
  CUDA,
  HIP;

  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  public Dialect dialect() {
    return this == CUDA ? Dialect.CUDA : Dialect.HIP;
  }

  /** The extension of a code object. */
  public String codeExtension() {
    return this == CUDA ? ".cubin" : ".hsaco";
  }

  /** What all GPUs of an architecture have. */
  Set<Feature> features(String architecture) {
    Set<Feature> features = features();
    if (architecture.matches("sm_([89].|...)|gfx(90a|94.|950|11..|120.)(:.*)?"))
      features.add(Feature.MATRIX_UNITS);
    return features;
  }

  private Set<Feature> features() {
    return this == CUDA
        ? EnumSet.complementOf(EnumSet.of(Feature.HOST_ATOMICS, Feature.MATRIX_UNITS))
        : EnumSet.of(
            Feature.HARDWARE_LANES,
            Feature.RESUMABLE_KERNELS,
            Feature.NATIVE_GRAPHS,
            Feature.PREDICATION);
  }

  /** Where to look before asking the loader. */
  List<Path> folders() {
    Stream<String> roots =
        this == CUDA
            ? Stream.of(System.getenv("CUDA_PATH"), System.getenv("CUDA_HOME"), "/usr/local/cuda")
            : Stream.of(System.getenv("ROCM_PATH"), "/opt/rocm");
    return roots
        .filter(Objects::nonNull)
        .flatMap(root -> Stream.of(Path.of(root, "lib"), Path.of(root, "lib64")))
        .toList();
  }

  List<String> driverFiles() {
    return this == CUDA ? List.of("libcuda.so.1") : List.of("libamdhip64.so.7", "libamdhip64.so.6");
  }

  List<String> compilerFiles() {
    return this == CUDA
        ? List.of("libnvrtc.so.13", "libnvrtc.so.12")
        : List.of("libhiprtc.so.7", "libhiprtc.so.6");
  }

  /** The library that lists the compiler's targets. */
  List<String> targetListFiles() {
    return this == CUDA ? compilerFiles() : List.of("libamd_comgr.so.3", "libamd_comgr.so.2");
  }

  /** NVTX or ROCTX. */
  List<String> rangeFiles() {
    return this == CUDA
        ? List.of("libnvtx3interop.so.1", "libnvToolsExt.so.1")
        : List.of("librocprofiler-sdk-roctx.so", "libroctx64.so.4");
  }

  String missingDriver() {
    return this == CUDA
        ? "no NVIDIA driver is installed (libcuda.so.1 was not found)"
        : "ROCm 6 or 7 is not installed (libamdhip64 was not found through ROCM_PATH, /opt/rocm or the loader)";
  }

  String missingCompiler() {
    return this == CUDA
        ? "NVRTC (libnvrtc.so.13 or .12) was not found. Install the CUDA toolkit or conda-forge's cuda-nvrtc, and set CUDA_PATH to its folder"
        : "hipRTC (libhiprtc.so.7 or .6) was not found. Install ROCm or conda-forge's hip-runtime-amd, and set ROCM_PATH to its folder";
  }

  /** Contraction is off, since Weft asks for each fused multiply-add itself. */
  List<String> compilerOptions(String architecture) {
    return this == CUDA
        ? List.of(
            "--gpu-architecture=" + architecture,
            "--std=c++17",
            "--fmad=false",
            "--generate-line-info")
        : List.of(
            "--offload-arch=" + architecture,
            "-std=c++17",
            "-O3",
            "-ffp-contract=off",
            "-fno-strict-aliasing",
            "-fhip-fp32-correctly-rounded-divide-sqrt",
            "-fno-gpu-flush-denormals-to-zero");
  }
}
