package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.internal.vectors.Numbers;
import java.io.Serializable;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The threads that share one task: a block on a GPU, and a single one on a CPU.
 *
 * @param block null for a single thread
 */
@Unchecked
record Team(@Nullable KernelThread block) {
  static final int WAVE = 32;

  /** The threads that share a multiprocessor's registers. */
  private static final int RESIDENT = 512;

  interface Work extends Serializable {
    void run(Team team, int task, int system);
  }

  static boolean cooperates(Device device) {
    return Tuning.LU_REFACTOR.cooperates(device);
  }

  /** Blocks of this size if the device runs all tasks in two rounds, and else of one wave. */
  static int sizeFor(Device device, long tasks, int size) {
    return tasks * size <= 2L * RESIDENT * device.capabilities().multiprocessors() ? size : WAVE;
  }

  static void run(Device device, int from, int to, int systems, int size, Work work) {
    long count = (long) (to - from) * systems;
    if (cooperates(device))
      device.launch(
          Grid.of(count, size).withBlocksPerMultiprocessor(RESIDENT / size),
          t -> work.run(new Team(t), from + t.block() / systems, t.block() % systems));
    else
      device.forEach(to - from, systems, (i, system) -> work.run(new Team(null), from + i, system));
  }

  int rank() {
    return block == null ? 0 : block.indexInBlock();
  }

  int size() {
    return block == null ? 1 : block.blockSize();
  }

  /** The threads of a wave, which go along a row of a panel's square. */
  int lanes() {
    return block == null ? 1 : WAVE;
  }

  int lane() {
    return rank() & (lanes() - 1);
  }

  /** A lane's next element of a row that is no longer than a wave. */
  int next(int element) {
    return block == null ? element + 1 : Integer.MAX_VALUE;
  }

  int waves() {
    return size() / lanes();
  }

  int wave() {
    return Integer.divideUnsigned(rank(), lanes());
  }

  /** Where a loop over a thread's own array ends. Registers need a constant. */
  int bound(int length, int capacity) {
    return block == null ? length : capacity;
  }

  <T> DeviceArray<T> memory(DType<T> type, int length) {
    return block == null ? Kernels.uninitializedLocal(type, length) : block.shared(type, length);
  }

  void barrier() {
    if (block != null) block.barrier();
  }

  void waveBarrier() {
    if (block != null) block.lanes(WAVE).barrier();
  }

  int waveMax(int value) {
    return block == null ? value : block.lanes(WAVE).max(value);
  }

  /** One thread's sum of products. On a GPU it loads many terms before it waits for any. */
  <T> T dot(DType<T> type, int from, int to, int step, IntFunction<T> left, IntFunction<T> right) {
    T sum = type.zero();
    if (block == null) {
      for (int j = from; j < to; j += step)
        sum = Numbers.plus(type, sum, left.apply(j), right.apply(j));
      return sum;
    }
    int batch = type.isComplex() ? 8 : 16;
    DeviceArray<T> terms = Kernels.uninitializedLocal(type, 2 * batch);
    for (int first = from; first < to; first += batch * step) {
      Kernels.unroll(1);
      for (int i = 0; i < batch; i++) {
        Kernels.unroll();
        int j = first + i * step;
        terms.store(i, j < to ? left.apply(j) : type.zero());
        terms.store(batch + i, j < to ? right.apply(j) : type.zero());
      }
      for (int i = 0; i < batch; i++) {
        Kernels.unroll();
        sum = type.multiplyAdd(terms.load(i), terms.load(batch + i), sum);
      }
    }
    return sum;
  }

  /** The sum over each run of so many threads, a power of two within a wave. */
  <T> T sum(DType<T> type, T value, int run) {
    if (block == null) return value;
    T total = value;
    for (int distance = 1; distance < run; distance *= 2)
      total = type.add(total, block.lanes(WAVE).shuffleXor(type, total, distance));
    return total;
  }
}
