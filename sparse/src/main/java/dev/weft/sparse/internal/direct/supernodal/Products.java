package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.FastMath;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.KernelThread;
import dev.weft.RegisterTile;
import dev.weft.SharedTile;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * The dense updates Uᴴ S U, in square tiles. A GPU gives each tile a block. On a CPU each index has
 * 8 x 2 sums, and neighbouring indices have neighbouring columns, so that they fill vector lanes.
 *
 * @param tasks a supernode, and the numbers of a {@link Task}
 * @param updateStarts see {@link Plan#updateStarts}
 */
@Unchecked
record Products(Layout layout, I32Array tasks, I64Array updateStarts) {
  static final int TILE = 64;

  private static final int DEPTH = 16;
  private static final int BAND = 8;
  private static final int HALF = TILE / 2;

  /**
   * The rows of U {@code from} to {@code to} update those from there to {@code last}. The tile's
   * corner is aligned, and so may lie before them.
   *
   * @param scratch null to subtract from the front's own rows
   * @param update where the border's update starts in it, which may be before its start
   */
  private record Task<T>(
      DeviceArray<T> factors,
      Front<T> front,
      Front<T> twin,
      @Nullable DeviceArray<T> scratch,
      long update,
      int from,
      int to,
      int last,
      int top,
      int left) {
    @SuppressWarnings("ShortCircuitBoolean") // One test is cheaper than four branches.
    boolean has(int row, int column) {
      return row >= to & row < last & column >= row & column < front.length();
    }

    /** What a sum starts from, so that the loads come before all stores. */
    T start(int row, int column) {
      DType<T> type = factors.type();
      return scratch == null && has(row, column)
          ? type.negate(front.get(row, column))
          : type.zero();
    }

    void finish(int row, int column, T sum) {
      long line = update + Plan.packed(row - to, last - to) - row;
      if (!has(row, column)) return;
      if (scratch == null) front.set(row, column, factors.type().negate(sum));
      else scratch.store(line + column, sum);
    }
  }

  /**
   * @param scratch takes the upper triangles of the borders' updates, for {@link Scatter}. It is
   *     null for the products within supernodes
   */
  <T> void run(Plan.Launch launch, DeviceArray<T> factors, @Nullable DeviceArray<T> scratch) {
    Device device = factors.device();
    long tiles = (launch.to() - launch.from()) * factors.extent(0);
    // Complex sums take twice the registers, so twice the threads share them.
    Grid grid =
        factors.type().isComplex()
            ? Grid.of(tiles, 256)
            : Grid.of(tiles, 128).withBlocksPerMultiprocessor(3);
    if (Team.cooperates(device))
      device.launch(grid, t -> multiplyTile(t, task(launch, t.block(), factors, scratch)));
    else
      device.forEach(
          tiles * (TILE / BAND),
          HALF,
          (band, j) -> {
            Task<T> task = task(launch, band / (TILE / BAND), factors, scratch);
            multiplyBand(task, task.top + band % (TILE / BAND) * BAND, task.left + j);
          });
  }

  private <T> Task<T> task(
      Plan.Launch launch, int tile, DeviceArray<T> factors, @Nullable DeviceArray<T> scratch) {
    int systems = (int) factors.extent(0);
    long at = 6L * (launch.from() + tile / systems);
    int s = tasks.get(at);
    DeviceArray<T> own = factors.select(0, tile % systems);
    Front<T> front = layout.front(own, s);
    return new Task<>(
        own,
        front,
        layout.twin(front, s, factors, tile % systems),
        scratch == null ? null : scratch.select(0, tile % systems),
        updateStarts.get(s) - launch.base(),
        tasks.get(at + 1),
        tasks.get(at + 2),
        tasks.get(at + 3),
        tasks.get(at + 4),
        tasks.get(at + 5));
  }

  @FastMath
  private <T> void multiplyTile(KernelThread t, Task<T> task) {
    DType<T> type = task.factors.type();
    SharedTile<T> left = SharedTile.of(t, type, DEPTH, TILE);
    SharedTile<T> right = SharedTile.of(t, type, DEPTH, TILE);
    RegisterTile<T> sums = RegisterTile.accumulator(t, type, TILE, TILE);
    sums.update((i, j, _) -> task.start(task.top + i, task.left + j));
    DeviceArray<T> rows = task.front.rows(task.from, task.to);
    for (int k = task.from; k < task.to; k += DEPTH) {
      int first = k;
      left.load(task.twin.rows(task.from, task.to), k - task.from, task.top);
      right.load(rows, k - task.from, task.left);
      if (layout.hasSigns() || type.isComplex())
        left.update((i, _, v) -> signed(task, Math.min(first + i, task.to - 1), type.conjugate(v)));
      sums.addProduct(left.transpose(), right);
    }
    sums.update(
        (i, j, sum) -> {
          task.finish(task.top + i, task.left + j, sum);
          return sum;
        });
  }

  /** It reads past the rows' ends, and drops those sums. */
  private <T> void multiplyBand(Task<T> task, int top, int column) {
    if (top >= task.last) return;
    DType<T> type = task.factors.type();
    Front<T> front = task.front;
    Four<Integer> upper = Four.of(i -> top + i);
    Four<Integer> lower = Four.of(i -> top + 4 + i);
    Four<T> upperLeft = Four.zeros(type);
    Four<T> lowerLeft = upperLeft;
    Four<T> upperRight = upperLeft;
    Four<T> lowerRight = upperLeft;
    for (int next = task.from; next < task.to; next++) {
      int k = next;
      T left = signed(task, k, front.get(k, column));
      T right = signed(task, k, front.get(k, column + HALF));
      Four<T> above = upper.map(row -> type.conjugate(task.twin.get(k, row)));
      Four<T> below = lower.map(row -> type.conjugate(task.twin.get(k, row)));
      upperLeft = upperLeft.plus(type, left, above);
      lowerLeft = lowerLeft.plus(type, left, below);
      upperRight = upperRight.plus(type, right, above);
      lowerRight = lowerRight.plus(type, right, below);
    }
    for (int i = 0; i < 2 * BAND; i++) {
      int row = top + (i & (BAND - 1));
      int own = i < BAND ? column : column + HALF;
      T sum = new Four<>(upperLeft, lowerLeft, upperRight, lowerRight).get(i >> 2).get(i & 3);
      task.finish(row, own, type.add(task.start(row, own), sum));
    }
  }

  private <T> T signed(Task<T> task, int row, T value) {
    return layout.signed(task.factors, task.front.first() + row, value);
  }
}
