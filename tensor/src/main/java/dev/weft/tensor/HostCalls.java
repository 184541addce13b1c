package dev.weft.tensor;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;

/** Prepares memory for the libraries of the host's devices. */
final class HostCalls {
  private HostCalls() {}

  /** A simulator does not see a library's writes, and would report the result as never written. */
  static void prepareOutput(DeviceArray<?> output) {
    Device device = output.device();
    if (VendorLibrary.isOnHost(device) && !device.capabilities().hostMemory())
      output.reinterpret(DType.I8).fill((byte) 0);
  }
}
