package dev.weft.internal.gpu;

import dev.weft.internal.cpp.Dialect;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** All that the back end knows about one maker's software. */
public enum Vendor {
  CUDA;

  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  public Dialect dialect() {
    return Dialect.CUDA;
  }

  String symbol(Call call) {
    return call.cuda;
  }

  DriverConstant.Definition definition(DriverConstant constant) {
    return constant.cuda;
  }

  List<String> driverFiles() {
    return List.of("libcuda.so.1");
  }

  String missingDriver() {
    return "no NVIDIA driver is installed (libcuda.so.1 was not found)";
  }

  List<String> compilerFiles() {
    return List.of("libnvrtc.so.13", "libnvrtc.so.12");
  }

  String missingCompiler() {
    return "NVRTC (libnvrtc.so.13 or .12) was not found. Install the CUDA toolkit or conda-forge's cuda-nvrtc, and set CUDA_PATH to its folder";
  }

  /** Where the user says that the toolkit is. */
  List<Path> toolkitFolders() {
    return Stream.of(System.getenv("CUDA_PATH"), System.getenv("CUDA_HOME"), "/usr/local/cuda")
        .filter(Objects::nonNull)
        .flatMap(root -> Stream.of(Path.of(root, "lib"), Path.of(root, "lib64")))
        .toList();
  }

  String compilerPrefix() {
    return "nvrtc";
  }

  /** The word for machine code in the compiler's function names. */
  String codeName() {
    return "CUBIN";
  }

  /** Contraction is off, since Weft asks for each fused multiply-add itself. */
  List<String> compilerOptions(String architecture) {
    return List.of(
        "--gpu-architecture=" + architecture,
        "--std=c++17",
        "--fmad=false",
        "--generate-line-info");
  }
}
