package dev.weft.internal.gpu;

import org.jspecify.annotations.Nullable;

/** The run-time compiler's functions, described as in {@link Call}. */
enum CompilerCall {
  VERSION("88", "nvrtcVersion", "hiprtcVersion"),
  CREATE("888488", "nvrtcCreateProgram", "hiprtcCreateProgram"),
  COMPILE("848", "nvrtcCompileProgram", "hiprtcCompileProgram"),
  LOG_SIZE("88", "nvrtcGetProgramLogSize", "hiprtcGetProgramLogSize"),
  LOG("88", "nvrtcGetProgramLog", "hiprtcGetProgramLog"),
  CODE_SIZE("88", "nvrtcGetCUBINSize", "hiprtcGetCodeSize"),
  CODE("88", "nvrtcGetCUBIN", "hiprtcGetCode"),
  DESTROY("8", "nvrtcDestroyProgram", "hiprtcDestroyProgram"),
  /** HIP's is in its code object manager, as is the next. */
  TARGET_COUNT("8", "nvrtcGetNumSupportedArchs", "amd_comgr_get_isa_count"),
  TARGET_NAME("88", null, "amd_comgr_get_isa_name"),
  TARGET_NUMBERS("8", "nvrtcGetSupportedArchs", null);

  final String signature;
  private final @Nullable String cuda;
  private final @Nullable String hip;

  CompilerCall(String signature, @Nullable String cuda, @Nullable String hip) {
    this.signature = signature;
    this.cuda = cuda;
    this.hip = hip;
  }

  @Nullable String symbol(Vendor vendor) {
    return vendor == Vendor.CUDA ? cuda : hip;
  }
}
