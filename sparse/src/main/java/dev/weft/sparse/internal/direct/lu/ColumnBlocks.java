package dev.weft.sparse.internal.direct.lu;

import static dev.weft.sparse.internal.direct.lu.FactorLayout.LIGHT_LENGTH;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.internal.direct.Pivots;

/**
 * Refactorization for devices with hardware lanes: a block for each column of each system. A block
 * applies the earlier columns as they are finished, so when the last one arrives it has one update
 * left to do. There is one launch for the light columns and one for the rest.
 *
 * @param done for each system and step, whether its part of L is stored
 * @param first the first step of this launch
 * @param capacity the longest column that is worked on in shared memory
 */
@Unchecked
record ColumnBlocks<T>(
    Refactorization pattern,
    DeviceArray<T> factors,
    I32Array flags,
    I32Array done,
    int first,
    Const<Integer> capacity) {
  private static final int HEAVY_THREADS = Tuning.LU_REFACTOR.blockSize();
  private static final int HEAVY_BYTES = 24 << 10;

  /** The shared lists of where the next columns of L lie. */
  private record Pending(I32Array from, I32Array to) {}

  /** An entry of L. */
  private record Term<T>(int row, T value) {}

  /** The systems of this size whose threads fit in one grid. */
  static long maxSystems(int size) {
    return Integer.MAX_VALUE / ((size + 1L) * HEAVY_THREADS);
  }

  static <T> void run(Refactorization pattern, DeviceArray<T> factors, I32Array flags) {
    Device device = factors.device();
    int light = pattern.lightSteps();
    int capacity = HEAVY_BYTES / (factors.type().bytes() + Integer.BYTES);
    try (I32Array done = I32Array.zeros(device, flags.length(), pattern.size())) {
      new ColumnBlocks<>(pattern, factors, flags, done, 0, Const.of(LIGHT_LENGTH))
          .launch(light, device.capabilities().waveSize());
      new ColumnBlocks<>(pattern, factors, flags, done, light, Const.of(capacity))
          .launch(pattern.size() - light, HEAVY_THREADS);
    }
  }

  private void launch(int steps, int threads) {
    int systems = (int) flags.length();
    if (steps == 0) return;
    factors
        .device()
        .launch(
            Grid.of((long) steps * systems, threads),
            t -> factorColumn(t, t.ticket() % systems, first + t.ticket() / systems));
  }

  private void factorColumn(KernelThread t, int system, int step) {
    int start = pattern.columns().start(step);
    int length = pattern.columns().end(step) - start;
    I32Array rows = pattern.columns().indices().slice(start, start + length);
    DeviceArray<T> values = factors.select(0, system).slice(start, start + length);
    Pending pending = new Pending(t.sharedI32(t.blockSize()), t.sharedI32(t.blockSize()));
    I32Array nearRows = t.sharedI32(capacity.get());
    DeviceArray<T> near = t.shared(factors.type(), capacity.get());
    int above = pattern.diagonals().get(step) - start;
    if (capacity.get() == LIGHT_LENGTH || length <= capacity.get()) {
      for (int i = t.indexInBlock(); i < length; i += t.blockSize()) {
        nearRows.set(i, rows.get(i));
        near.store(i, values.load(i));
      }
      t.barrier();
      update(t, system, pending, nearRows, near, above, length);
      finish(t, system, step, near, above, values);
    } else {
      update(t, system, pending, rows, values, above, length);
      finish(t, system, step, values, above, values);
    }
  }

  /** Each round takes as many of the next columns as are finished, and waits only for the first. */
  private void update(
      KernelThread t,
      int system,
      Pending pending,
      I32Array rows,
      DeviceArray<T> column,
      int above,
      int length) {
    int thread = t.indexInBlock();
    DeviceArray<T> own = factors.select(0, system);
    for (int next = 0; next < above; ) {
      boolean ready = false;
      if (next + thread < above) {
        int earlier = rows.get(next + thread);
        pending.from.set(thread, pattern.diagonals().get(earlier) + 1);
        pending.to.set(thread, pattern.columns().end(earlier));
        ready = earlier < first || isDone(system, earlier, thread == 0);
      }
      int count = t.min(ready ? t.blockSize() : thread);
      t.barrier();
      // Each column's first entries are loaded a turn early, so the barriers do not wait for them.
      Term<T> term = load(own, pending.from.get(0) + thread, pending.to.get(0));
      for (int k = 0; k < count; k++, next++) {
        int following = Math.min(k + 1, count - 1);
        Term<T> ahead = load(own, pending.from.get(following) + thread, pending.to.get(following));
        T multiple = column.load(next);
        int end = pending.to.get(k);
        for (int slot = pending.from.get(k) + thread; slot < end; slot += t.blockSize()) {
          Term<T> later = load(own, slot + t.blockSize(), end);
          int place = find(rows, term.row, next + 1, length - (end - slot));
          Refactorization.subtract(column, place, term.value, multiple);
          term = later;
        }
        term = ahead;
        t.barrier();
      }
    }
  }

  private Term<T> load(DeviceArray<T> own, int slot, int end) {
    if (slot >= end) return new Term<>(0, own.type().zero());
    return new Term<>(pattern.columns().index(slot), own.load(slot));
  }

  private boolean isDone(int system, int step, boolean wait) {
    I32Array own = done.select(0, system);
    while (own.getAcquire(step) == 0) {
      if (!wait) return false;
    }
    return true;
  }

  /** A row's place, up to {@code high}. It is there whenever the two columns end alike. */
  private static int find(I32Array rows, int row, int low, int high) {
    if (rows.get(high) == row) return high;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (rows.get(middle) < row) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Others wait only for the part in L, so that is stored first. */
  private void finish(
      KernelThread t, int system, int step, DeviceArray<T> column, int above, DeviceArray<T> out) {
    DType<T> type = factors.type();
    T pivot = column.load(above);
    boolean sound = true;
    for (int i = above + 1 + t.indexInBlock(); i < out.length(); i += t.blockSize()) {
      sound &= Refactorization.suitsPivot(type, column.load(i), pivot, true);
      out.store(i, type.divide(column.load(i), pivot));
    }
    t.barrier();
    if (t.indexInBlock() == 0) done.select(0, system).setRelease(step, 1);
    for (int i = t.indexInBlock(); i <= above; i += t.blockSize()) {
      sound &= Refactorization.suitsPivot(type, column.load(i), pivot, false);
      out.store(i, column.load(i));
    }
    if (!sound) flags.atomicOr(system, Pivots.BAD_PIVOT);
  }
}
