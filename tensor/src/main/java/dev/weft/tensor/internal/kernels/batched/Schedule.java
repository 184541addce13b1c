package dev.weft.tensor.internal.kernels.batched;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import java.io.Serializable;

/**
 * Lays tasks and their scratch memory over a device. On a GPU each task has a {@link Group}, and
 * elsewhere it is an index of a {@code forEach}. The caller has a scope.
 */
@Unchecked
final class Schedule {
  /** A group of so many threads has twice the registers for each. */
  static final int WIDE = 256;

  private static final int MAX_WIDTH = 512;

  /** For groups that share a block. Small blocks leave little shared memory unused. */
  private static final int BLOCK_SIZE = 128;

  private static final int BLOCK_BYTES = 32 << 10;

  /** The threads that a multiprocessor should hold, for f32. Wider types need more registers. */
  private static final int RESIDENT_THREADS = 1024;

  private static final int MAX_RESIDENT_BLOCKS = 16;

  /** The shared memory that a block's reductions may take. */
  private static final int RESERVED_BYTES = 4 << 10;

  private static final int LOCAL_BYTES = 64 << 10;
  private static final long MAX_TASKS_PER_LAUNCH = 1L << 22;

  /** Bounds the scratch in device memory. */
  private static final int LARGE_TASKS_PER_MULTIPROCESSOR = 8;

  private final Device device;
  private final boolean cooperates;
  private final long tasks;
  private final int width;
  private final int teamWidth;
  private long tasksPerLaunch = MAX_TASKS_PER_LAUNCH;
  private int bytes;
  private int elementBytes = Float.BYTES;

  interface Task extends Serializable {
    void run(Group group);
  }

  private Schedule(Device device, long tasks, int teams, int lanes) {
    this.device = device;
    this.tasks = tasks;
    cooperates = Tuning.SMALL_MATRICES.cooperates(device);
    teamWidth = cooperates ? Math.min(powerOfTwo(lanes), Group.WAVE) : 1;
    width = cooperates ? Math.min(powerOfTwo(teams) * teamWidth, MAX_WIDTH) : 1;
  }

  /** With a lane for each row, and one for all of a tiny matrix. */
  static Schedule byRows(Device device, long tasks, int rows) {
    return new Schedule(device, tasks, rows <= Extent.TINY ? 1 : rows, 1);
  }

  /** With so many teams, whose lanes share the rows of a column. */
  static Schedule byTeams(Batch<?> a, int teams) {
    // More lanes finish a matrix sooner, and fewer repeat less of the work that they share.
    boolean few = a.count() <= a.device().capabilities().multiprocessors();
    int rowsPerLane = few ? 4 : 8;
    int lanes = Math.min(Math.ceilDiv(a.rows(), rowsPerLane), Math.max(8, MAX_WIDTH / teams));
    boolean tiny = Math.max(a.rows(), a.columns()) <= Extent.TINY;
    return new Schedule(a.device(), a.count(), tiny ? 1 : teams, lanes);
  }

  /** Whether a task has a group of threads, whose scratch is faster than device memory. */
  boolean cooperates() {
    return cooperates;
  }

  /** Takes fast memory while there is some left, so the most used matrices should come first. */
  <T> Scratch<T> scratch(DType<T> type, int rows, int columns) {
    return scratch(type, rows, columns, teamWidth);
  }

  /** For a square that teams read along its rows too, which takes less padding. */
  <T> Scratch<T> twoWayScratch(DType<T> type, int n) {
    return scratch(type, n, n, teamWidth <= 4 ? teamWidth : 16 / type.bytes());
  }

  private <T> Scratch<T> scratch(DType<T> type, int rows, int columns, int lanes) {
    elementBytes = Math.max(elementBytes, type.bytes());
    int stride = padded(capacity(rows), lanes);
    int size = padded(stride * capacity(columns), width);
    int limit =
        cooperates
            ? (device.capabilities().maxSharedBytes() - RESERVED_BYTES) / inWave()
            : LOCAL_BYTES;
    // Columns that lie a power of two apart would share a few sets of the cache.
    int apart = rows % 128 == 0 ? rows + 32 : rows;
    DeviceArray<T> global = null;
    if (bytes + size * type.bytes() <= limit) bytes += size * type.bytes();
    else {
      long atOnce = (long) LARGE_TASKS_PER_MULTIPROCESSOR * device.capabilities().multiprocessors();
      tasksPerLaunch = slots(Math.min(tasks, atOnce));
      global = DeviceArray.uninitialized(device, type, tasksPerLaunch * apart * columns);
    }
    return new Scratch<>(type, Const.of(stride), Const.of(size), global, apart, apart * columns);
  }

  void launch(Task task) {
    int groups = Math.max(inWave(), Math.min(BLOCK_BYTES / Math.max(bytes, 1), BLOCK_SIZE / width));
    int blockSize = width > Group.WAVE ? width : Integer.highestOneBit(groups) * width;
    int threads = RESIDENT_THREADS * Float.BYTES / elementBytes / (width >= WIDE ? 2 : 1);
    int blocks = Math.clamp(threads / blockSize, 1, MAX_RESIDENT_BLOCKS);
    Const<Integer> lanes = Const.of(width);
    Const<Integer> team = Const.of(teamWidth);
    for (long done = 0; done < tasks; done += tasksPerLaunch) {
      long first = done;
      long count = Math.min(tasksPerLaunch, tasks - done);
      long slots = slots(count);
      if (cooperates)
        device.launch(
            Grid.covering(slots * width, blockSize).withBlocksPerMultiprocessor(blocks),
            t -> {
              long slot = t.longIndex() / lanes.get();
              long own = first + Math.min(slot, count - 1);
              if (slot < slots)
                task.run(new Group(t, lanes.get(), team.get(), own, slot, slot >= count, true));
            });
      else
        device.forEachLong(
            count, slot -> task.run(new Group(null, 1, 1, first + slot, slot, false, true)));
    }
  }

  private int inWave() {
    return cooperates ? Math.ceilDiv(Group.WAVE, width) : 1;
  }

  /** The groups that make whole waves for so many tasks. */
  private long slots(long count) {
    return Math.ceilDiv(count, inWave()) * inWave();
  }

  /** A kernel is compiled for each capacity. */
  private static int capacity(int extent) {
    if (extent <= Extent.TINY) return extent;
    int step = Math.max(8, Integer.highestOneBit(extent) / 4);
    return Math.ceilDiv(extent, step) * step;
  }

  /** An odd multiple of the lanes, which puts neighbouring teams or groups on different banks. */
  private int padded(int length, int lanes) {
    if (!cooperates || length < lanes) return length;
    return lanes >= Group.WAVE ? length | 1 : (Math.ceilDiv(length, lanes) | 1) * lanes;
  }

  private static int powerOfTwo(int atLeast) {
    return Integer.highestOneBit(2 * atLeast - 1);
  }
}
