package dev.weft.internal.backend.gpu;

/** The driver's functions. A signature has one digit for each parameter: its size in bytes. */
public enum Call {
  INIT("4"),
  DEVICE_COUNT("8"),
  DEVICE("84"),
  DEVICE_NAME("844"),
  DEVICE_ATTRIBUTE("844"),
  DEVICE_PROPERTIES("84"),
  RETAIN_CONTEXT("84"),
  SET_CONTEXT("8"),
  SET_DEVICE("4"),
  ERROR_NAME("48"),
  MEMORY_INFO("88"),
  ALLOCATE("88"),
  FREE("8"),
  ALLOCATE_PINNED("884"),
  FREE_PINNED("8"),
  COPY("8888"),
  COPY_WITH_DIRECTION("88848"),
  CAN_ACCESS_PEER("844"),
  ENABLE_PEER("84"),
  ENABLE_PEER_DEVICE("44"),
  FILL("8188"),
  CREATE_STREAM("84"),
  DESTROY_STREAM("8"),
  SYNCHRONIZE_STREAM("8"),
  STREAM_WAIT("884"),
  CREATE_EVENT("84"),
  DESTROY_EVENT("8"),
  RECORD_EVENT("88"),
  QUERY_EVENT("8"),
  SYNCHRONIZE_EVENT("8"),
  EVENT_TIME("888"),
  LOAD_MODULE("88"),
  UNLOAD_MODULE("8"),
  FUNCTION("888"),
  SET_FUNCTION_ATTRIBUTE("844"),
  OCCUPANCY("8848"),
  LAUNCH("84444444888"),
  LAUNCH_RESIDENT("8444444488"),
  BEGIN_CAPTURE("84"),
  END_CAPTURE("88"),
  INSTANTIATE_GRAPH("888"),
  LAUNCH_GRAPH("88"),
  DESTROY_GRAPH("8"),
  DESTROY_GRAPH_INSTANCE("8"),
  DRIVER_VERSION("8"),
  ENCODE_TENSOR_MAP("844888884444"),
  LAUNCH_CONFIGURED("8888"),
  CREATE_CONDITION("88844"),
  ADD_NODE("888888"),
  CAPTURE_INFO("8888888"),
  SET_CAPTURE_DEPENDENCIES("88884"),
  BEGIN_CAPTURE_INTO("888884");

  final String signature;

  Call(String signature) {
    this.signature = signature;
  }

  /** Whether it serves a feature that some drivers lack, as conditional nodes are. */
  boolean isOptional() {
    return this == LAUNCH_RESIDENT || compareTo(ENCODE_TENSOR_MAP) >= 0;
  }
}
