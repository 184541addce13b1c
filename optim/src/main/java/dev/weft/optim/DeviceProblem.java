package dev.weft.optim;

import dev.weft.Device;
import dev.weft.F64Array;

/**
 * A problem that is evaluated by kernels. Its vectors are contiguous, and each call has a scope of
 * its own, which frees what the call allocates.
 */
public interface DeviceProblem extends Problem<F64Array> {
  /** The device that its vectors are on. */
  Device device();
}
