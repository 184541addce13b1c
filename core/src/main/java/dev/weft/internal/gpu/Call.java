package dev.weft.internal.gpu;

/** The driver's functions. Each takes the same arguments from every vendor. */
enum Call {
  INIT("cuInit"),
  DEVICE_COUNT("cuDeviceGetCount"),
  DEVICE("cuDeviceGet"),
  DEVICE_NAME("cuDeviceGetName"),
  DEVICE_ATTRIBUTE("cuDeviceGetAttribute"),
  RETAIN_CONTEXT("cuDevicePrimaryCtxRetain"),
  SET_CONTEXT("cuCtxSetCurrent"),
  ERROR_NAME("cuGetErrorName"),
  MEMORY_INFO("cuMemGetInfo_v2"),
  ALLOCATE("cuMemAlloc_v2"),
  FREE("cuMemFree_v2"),
  ALLOCATE_PINNED("cuMemHostAlloc"),
  FREE_PINNED("cuMemFreeHost"),
  COPY("cuMemcpyAsync"),
  FILL("cuMemsetD8Async"),
  CREATE_STREAM("cuStreamCreate"),
  DESTROY_STREAM("cuStreamDestroy_v2"),
  SYNCHRONIZE_STREAM("cuStreamSynchronize"),
  STREAM_WAIT("cuStreamWaitEvent"),
  CREATE_EVENT("cuEventCreate"),
  DESTROY_EVENT("cuEventDestroy_v2"),
  RECORD_EVENT("cuEventRecord"),
  QUERY_EVENT("cuEventQuery"),
  SYNCHRONIZE_EVENT("cuEventSynchronize"),
  EVENT_TIME("cuEventElapsedTime"),
  LOAD_MODULE("cuModuleLoadData"),
  FUNCTION("cuModuleGetFunction"),
  SET_FUNCTION_ATTRIBUTE("cuFuncSetAttribute"),
  OCCUPANCY("cuOccupancyMaxActiveBlocksPerMultiprocessor"),
  LAUNCH("cuLaunchKernel"),
  LAUNCH_RESIDENT("cuLaunchCooperativeKernel");

  final String cuda;

  Call(String cuda) {
    this.cuda = cuda;
  }
}
