package dev.weft.tensor.internal.kernels.batched;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * Room for a column-major matrix of each task. Kernels read none of the constants if it is in
 * device memory, so one kernel serves all large sizes.
 *
 * @param global null if it is in shared memory, or in a thread's own
 */
@Unchecked
record Scratch<T>(
    DType<T> type,
    Const<Integer> stride,
    Const<Integer> size,
    @Nullable DeviceArray<T> global,
    int globalStride,
    int globalSize) {
  /** A task calls this once. */
  Matrix<T> of(Group group) {
    if (global != null) return new Matrix<>(global, group.slot() * globalSize, 1, globalStride);
    KernelThread thread = group.thread();
    if (thread == null)
      return new Matrix<>(Kernels.uninitializedLocal(type, size.get()), 0, 1, stride.get());
    DeviceArray<T> shared = thread.shared(type, thread.blockSize() / group.width() * size.get());
    int start = thread.indexInBlock() / group.width() * size.get();
    return new Matrix<>(shared, start, 1, stride.get());
  }
}
