package dev.weft.bench;

import dev.weft.Device;

/**
 * One benchmark. To add one, list it in {@link Suite} and give its peers a function in peers.py.
 */
interface Workload {
  String name();

  Target target();

  /** Makes fresh inputs of a size that suits the device. The caller's scope frees them. */
  Trial prepare(Device device);

  /** Batches before the timed ones. */
  default int warmUpBatches() {
    return 1;
  }
}
