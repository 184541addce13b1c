package dev.weft.internal.backend.hip;

import dev.weft.internal.backend.gpu.Call;
import dev.weft.internal.backend.gpu.DriverApi;
import dev.weft.internal.backend.gpu.DriverConstant;
import dev.weft.internal.foreign.NativeLibrary.Platform;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** HIP's runtime, with its module API. */
final class HipDriver implements DriverApi {
  @Override
  public List<Path> folders() {
    return Hip.VENDOR.toolkit().folders();
  }

  @Override
  public List<String> files(Platform platform) {
    return platform.vendorFiles(
        List.of("libamdhip64.so.7", "libamdhip64.so.6"),
        List.of("amdhip64_7.dll", "amdhip64_6.dll"));
  }

  @Override
  public String missing(Platform platform) {
    return switch (platform) {
      case MACOS -> "HIP does not run on macOS";
      case WINDOWS ->
          "HIP 6 or 7 is not installed (amdhip64 was not found through HIP_PATH or the loader)";
      case LINUX ->
          "ROCm 6 or 7 is not installed (libamdhip64 was not found through ROCM_PATH, /opt/rocm or the loader)";
    };
  }

  @Override
  public @Nullable String symbol(Call call) {
    return switch (call) {
      case INIT -> "hipInit";
      case DEVICE_COUNT -> "hipGetDeviceCount";
      case DEVICE -> "hipDeviceGet";
      case DEVICE_NAME -> "hipDeviceGetName";
      case DEVICE_ATTRIBUTE -> "hipDeviceGetAttribute";
      case DEVICE_PROPERTIES -> "hipGetDevicePropertiesR0600";
      case SET_DEVICE -> "hipSetDevice";
      case ERROR_NAME -> "hipDrvGetErrorName";
      case MEMORY_INFO -> "hipMemGetInfo";
      case ALLOCATE -> "hipMalloc";
      case FREE -> "hipFree";
      case ALLOCATE_PINNED -> "hipHostMalloc";
      case FREE_PINNED -> "hipHostFree";
      case COPY_WITH_DIRECTION -> "hipMemcpyAsync";
      case CAN_ACCESS_PEER -> "hipDeviceCanAccessPeer";
      case ENABLE_PEER_DEVICE -> "hipDeviceEnablePeerAccess";
      case FILL -> "hipMemsetD8Async";
      case CREATE_STREAM -> "hipStreamCreateWithFlags";
      case DESTROY_STREAM -> "hipStreamDestroy";
      case SYNCHRONIZE_STREAM -> "hipStreamSynchronize";
      case STREAM_WAIT -> "hipStreamWaitEvent";
      case CREATE_EVENT -> "hipEventCreateWithFlags";
      case DESTROY_EVENT -> "hipEventDestroy";
      case RECORD_EVENT -> "hipEventRecord";
      case QUERY_EVENT -> "hipEventQuery";
      case SYNCHRONIZE_EVENT -> "hipEventSynchronize";
      case EVENT_TIME -> "hipEventElapsedTime";
      case LOAD_MODULE -> "hipModuleLoadData";
      case UNLOAD_MODULE -> "hipModuleUnload";
      case FUNCTION -> "hipModuleGetFunction";
      case OCCUPANCY -> "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor";
      case LAUNCH -> "hipModuleLaunchKernel";
      case LAUNCH_RESIDENT -> "hipModuleLaunchCooperativeKernel";
      case BEGIN_CAPTURE -> "hipStreamBeginCapture";
      case END_CAPTURE -> "hipStreamEndCapture";
      case INSTANTIATE_GRAPH -> "hipGraphInstantiateWithFlags";
      case LAUNCH_GRAPH -> "hipGraphLaunch";
      case DESTROY_GRAPH -> "hipGraphDestroy";
      case DESTROY_GRAPH_INSTANCE -> "hipGraphExecDestroy";
      case RETAIN_CONTEXT,
          SET_CONTEXT,
          COPY,
          ENABLE_PEER,
          SET_FUNCTION_ATTRIBUTE,
          DRIVER_VERSION,
          ENCODE_TENSOR_MAP,
          LAUNCH_CONFIGURED,
          CREATE_CONDITION,
          ADD_NODE,
          CAPTURE_INFO,
          SET_CAPTURE_DEPENDENCIES,
          BEGIN_CAPTURE_INTO ->
          null;
    };
  }

  @Override
  public @Nullable Definition definition(DriverConstant constant) {
    return switch (constant) {
      case WAVE_SIZE -> new Definition("hipDeviceAttributeWarpSize", 87);
      case MULTIPROCESSORS -> new Definition("hipDeviceAttributeMultiprocessorCount", 63);
      case THREADS_PER_MULTIPROCESSOR ->
          new Definition("hipDeviceAttributeMaxThreadsPerMultiProcessor", 57);
      case HOST_ATOMICS -> new Definition("hipDeviceAttributeHostNativeAtomicSupported", 15);
      case COOPERATIVE_LAUNCH -> new Definition("hipDeviceAttributeCooperativeLaunch", 10);
      case MAX_SHARED_BYTES -> new Definition("hipDeviceAttributeMaxSharedMemoryPerBlock", 74);
      case CLOCK_KILOHERTZ -> new Definition("hipDeviceAttributeWallClockRate", 10017);
      case PROPERTIES_BYTES -> new Definition("sizeof(hipDeviceProp_tR0600)", 1472);
      case ARCHITECTURE_OFFSET ->
          new Definition("offsetof(hipDeviceProp_tR0600, gcnArchName)", 1160);
      case NON_BLOCKING_STREAM -> new Definition("hipStreamNonBlocking", 1);
      case PINNED_FLAGS ->
          new Definition("hipHostMallocMapped | hipHostMallocCoherent", 0x4000_0002);
      case ANY_DIRECTION -> new Definition("hipMemcpyDefault", 4);
      case RELAXED_CAPTURE -> new Definition("hipStreamCaptureModeRelaxed", 2);
      case OUT_OF_MEMORY -> new Definition("hipErrorOutOfMemory", 2);
      case NO_DEVICE -> new Definition("hipErrorNoDevice", 100);
      case PEER_ALREADY_ENABLED -> new Definition("hipErrorPeerAccessAlreadyEnabled", 704);
      case NOT_READY -> new Definition("hipErrorNotReady", 600);
      case ARCHITECTURE_MAJOR,
          ARCHITECTURE_MINOR,
          FUNCTION_SHARED_BYTES,
          REPLACE_DEPENDENCIES,
          CONDITIONAL_NODE,
          IF_NODE,
          WHILE_NODE,
          NODE_BYTES,
          EARLY_START,
          LAUNCH_BYTES,
          LAUNCH_STREAM_OFFSET,
          LAUNCH_ATTRIBUTES_OFFSET,
          LAUNCH_ATTRIBUTE_COUNT_OFFSET,
          ATTRIBUTE_BYTES,
          ATTRIBUTE_VALUE_OFFSET,
          MAP_OF_BYTES,
          MAP_OF_SHORTS,
          MAP_OF_INTS,
          MAP_OF_LONGS,
          NOT_INTERLEAVED,
          NO_SWIZZLE,
          SWIZZLE_32,
          SWIZZLE_64,
          SWIZZLE_128,
          WIDE_FETCHES,
          ZEROS_OUTSIDE,
          NODE_CONDITION_OFFSET,
          NODE_KIND_OFFSET,
          NODE_BODY_COUNT_OFFSET,
          NODE_BODIES_OFFSET,
          NODE_CONTEXT_OFFSET ->
          null;
    };
  }
}
