package dev.weft.optim;

import dev.weft.F64Array;

/**
 * A problem whose methods only queue work on its device, so that the solver can record them in a
 * {@link dev.weft.Graph}. On a GPU its line search then runs without the host.
 *
 * <p>A recorded method is not called again, and its work is replayed with the host's values of that
 * call. So it must not wait for the device, and must queue the same work at every call of a solve.
 */
public interface RecordableProblem extends DeviceProblem {
  /** Sets the one element of {@code value} to f(x), without waiting. */
  void objective(F64Array x, F64Array value);

  /** f(x). It waits for the device. */
  @Override
  default double objective(F64Array x) {
    try (F64Array value = F64Array.uninitialized(device(), 1)) {
      objective(x, value);
      return value.get(0);
    }
  }
}
