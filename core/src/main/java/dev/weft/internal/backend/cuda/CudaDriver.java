package dev.weft.internal.backend.cuda;

import dev.weft.internal.backend.gpu.Call;
import dev.weft.internal.backend.gpu.DriverApi;
import dev.weft.internal.backend.gpu.DriverConstant;
import dev.weft.internal.foreign.NativeLibrary;
import dev.weft.internal.foreign.NativeLibrary.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** CUDA's driver API. */
final class CudaDriver implements DriverApi {
  /** The driver is not part of the toolkit, whose folder may hold a stub of it. */
  @Override
  public List<Path> folders() {
    return List.of();
  }

  @Override
  public List<String> files(Platform platform) {
    return platform.vendorFiles(List.of("libcuda.so.1"), List.of("nvcuda.dll"));
  }

  @Override
  public String missing(Platform platform) {
    if (platform == Platform.MACOS) return "CUDA does not run on macOS";
    return "no NVIDIA driver is installed (" + files(platform).getFirst() + " was not found)";
  }

  /** The newest CUDA that the installed driver supports. It does not start the driver. */
  OptionalInt version() {
    String symbol = Objects.requireNonNull(symbol(Call.DRIVER_VERSION));
    return NativeLibrary.load(folders(), files(Platform.HERE)).stream()
        .mapToInt(library -> (int) NativeLibrary.result(word -> library.call(symbol, word)))
        .findFirst();
  }

  @Override
  public @Nullable String symbol(Call call) {
    return switch (call) {
      case INIT -> "cuInit";
      case DEVICE_COUNT -> "cuDeviceGetCount";
      case DEVICE -> "cuDeviceGet";
      case DEVICE_NAME -> "cuDeviceGetName";
      case DEVICE_ATTRIBUTE -> "cuDeviceGetAttribute";
      case RETAIN_CONTEXT -> "cuDevicePrimaryCtxRetain";
      case SET_CONTEXT -> "cuCtxSetCurrent";
      case ERROR_NAME -> "cuGetErrorName";
      case MEMORY_INFO -> "cuMemGetInfo_v2";
      case ALLOCATE -> "cuMemAlloc_v2";
      case FREE -> "cuMemFree_v2";
      case ALLOCATE_PINNED -> "cuMemHostAlloc";
      case FREE_PINNED -> "cuMemFreeHost";
      case COPY -> "cuMemcpyAsync";
      case CAN_ACCESS_PEER -> "cuDeviceCanAccessPeer";
      case ENABLE_PEER -> "cuCtxEnablePeerAccess";
      case FILL -> "cuMemsetD8Async";
      case CREATE_STREAM -> "cuStreamCreate";
      case DESTROY_STREAM -> "cuStreamDestroy_v2";
      case SYNCHRONIZE_STREAM -> "cuStreamSynchronize";
      case STREAM_WAIT -> "cuStreamWaitEvent";
      case CREATE_EVENT -> "cuEventCreate";
      case DESTROY_EVENT -> "cuEventDestroy_v2";
      case RECORD_EVENT -> "cuEventRecord";
      case QUERY_EVENT -> "cuEventQuery";
      case SYNCHRONIZE_EVENT -> "cuEventSynchronize";
      case EVENT_TIME -> "cuEventElapsedTime";
      case LOAD_MODULE -> "cuModuleLoadData";
      case UNLOAD_MODULE -> "cuModuleUnload";
      case FUNCTION -> "cuModuleGetFunction";
      case SET_FUNCTION_ATTRIBUTE -> "cuFuncSetAttribute";
      case OCCUPANCY -> "cuOccupancyMaxActiveBlocksPerMultiprocessor";
      case LAUNCH -> "cuLaunchKernel";
      case LAUNCH_RESIDENT -> "cuLaunchCooperativeKernel";
      case LAUNCH_CONFIGURED -> "cuLaunchKernelEx";
      case BEGIN_CAPTURE -> "cuStreamBeginCapture_v2";
      case END_CAPTURE -> "cuStreamEndCapture";
      case INSTANTIATE_GRAPH -> "cuGraphInstantiateWithFlags";
      case LAUNCH_GRAPH -> "cuGraphLaunch";
      case DESTROY_GRAPH -> "cuGraphDestroy";
      case DESTROY_GRAPH_INSTANCE -> "cuGraphExecDestroy";
      case DRIVER_VERSION -> "cuDriverGetVersion";
      case ENCODE_TENSOR_MAP -> "cuTensorMapEncodeTiled";
      case CREATE_CONDITION -> "cuGraphConditionalHandleCreate";
      case ADD_NODE -> "cuGraphAddNode_v2";
      case CAPTURE_INFO -> "cuStreamGetCaptureInfo_v3";
      case SET_CAPTURE_DEPENDENCIES -> "cuStreamUpdateCaptureDependencies_v2";
      case BEGIN_CAPTURE_INTO -> "cuStreamBeginCaptureToGraph";
      case DEVICE_PROPERTIES, SET_DEVICE, COPY_WITH_DIRECTION, ENABLE_PEER_DEVICE -> null;
    };
  }

  @Override
  public @Nullable Definition definition(DriverConstant constant) {
    return switch (constant) {
      case WAVE_SIZE -> new Definition("CU_DEVICE_ATTRIBUTE_WARP_SIZE", 10);
      case MULTIPROCESSORS -> new Definition("CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT", 16);
      case THREADS_PER_MULTIPROCESSOR ->
          new Definition("CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR", 39);
      case HOST_ATOMICS -> new Definition("CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED", 86);
      case COOPERATIVE_LAUNCH -> new Definition("CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH", 95);
      case MAX_SHARED_BYTES ->
          new Definition("CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN", 97);
      case ARCHITECTURE_MAJOR -> new Definition("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR", 75);
      case ARCHITECTURE_MINOR -> new Definition("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR", 76);
      case FUNCTION_SHARED_BYTES ->
          new Definition("CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES", 8);
      case NON_BLOCKING_STREAM -> new Definition("CU_STREAM_NON_BLOCKING", 1);
      case PINNED_FLAGS -> new Definition("CU_MEMHOSTALLOC_DEVICEMAP", 2);
      case RELAXED_CAPTURE -> new Definition("CU_STREAM_CAPTURE_MODE_RELAXED", 2);
      case REPLACE_DEPENDENCIES -> new Definition("CU_STREAM_SET_CAPTURE_DEPENDENCIES", 1);
      case CONDITIONAL_NODE -> new Definition("CU_GRAPH_NODE_TYPE_CONDITIONAL", 13);
      case IF_NODE -> new Definition("CU_GRAPH_COND_TYPE_IF", 0);
      case WHILE_NODE -> new Definition("CU_GRAPH_COND_TYPE_WHILE", 1);
      case NODE_BYTES -> new Definition("sizeof(CUgraphNodeParams)", 256);
      case NODE_CONDITION_OFFSET ->
          new Definition("offsetof(CUgraphNodeParams, conditional.handle)", 16);
      case NODE_KIND_OFFSET -> new Definition("offsetof(CUgraphNodeParams, conditional.type)", 24);
      case NODE_BODY_COUNT_OFFSET ->
          new Definition("offsetof(CUgraphNodeParams, conditional.size)", 28);
      case NODE_BODIES_OFFSET ->
          new Definition("offsetof(CUgraphNodeParams, conditional.phGraph_out)", 32);
      case NODE_CONTEXT_OFFSET ->
          new Definition("offsetof(CUgraphNodeParams, conditional.ctx)", 40);
      case EARLY_START ->
          new Definition("CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION", 6);
      case LAUNCH_BYTES -> new Definition("sizeof(CUlaunchConfig)", 56);
      case LAUNCH_STREAM_OFFSET -> new Definition("offsetof(CUlaunchConfig, hStream)", 32);
      case LAUNCH_ATTRIBUTES_OFFSET -> new Definition("offsetof(CUlaunchConfig, attrs)", 40);
      case LAUNCH_ATTRIBUTE_COUNT_OFFSET ->
          new Definition("offsetof(CUlaunchConfig, numAttrs)", 48);
      case ATTRIBUTE_BYTES -> new Definition("sizeof(CUlaunchAttribute)", 72);
      case ATTRIBUTE_VALUE_OFFSET -> new Definition("offsetof(CUlaunchAttribute, value)", 8);
      case MAP_OF_BYTES -> new Definition("CU_TENSOR_MAP_DATA_TYPE_UINT8", 0);
      case MAP_OF_SHORTS -> new Definition("CU_TENSOR_MAP_DATA_TYPE_UINT16", 1);
      case MAP_OF_INTS -> new Definition("CU_TENSOR_MAP_DATA_TYPE_UINT32", 2);
      case MAP_OF_LONGS -> new Definition("CU_TENSOR_MAP_DATA_TYPE_UINT64", 4);
      case NO_SWIZZLE -> new Definition("CU_TENSOR_MAP_SWIZZLE_NONE", 0);
      case NOT_INTERLEAVED -> new Definition("CU_TENSOR_MAP_INTERLEAVE_NONE", 0);
      case SWIZZLE_32 -> new Definition("CU_TENSOR_MAP_SWIZZLE_32B", 1);
      case SWIZZLE_64 -> new Definition("CU_TENSOR_MAP_SWIZZLE_64B", 2);
      case SWIZZLE_128 -> new Definition("CU_TENSOR_MAP_SWIZZLE_128B", 3);
      case WIDE_FETCHES -> new Definition("CU_TENSOR_MAP_L2_PROMOTION_L2_128B", 2);
      case ZEROS_OUTSIDE -> new Definition("CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE", 0);
      case OUT_OF_MEMORY -> new Definition("CUDA_ERROR_OUT_OF_MEMORY", 2);
      case NO_DEVICE -> new Definition("CUDA_ERROR_NO_DEVICE", 100);
      case PEER_ALREADY_ENABLED -> new Definition("CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED", 704);
      case NOT_READY -> new Definition("CUDA_ERROR_NOT_READY", 600);
      case CLOCK_KILOHERTZ, PROPERTIES_BYTES, ARCHITECTURE_OFFSET, ANY_DIRECTION -> null;
    };
  }
}
