package dev.weft;

import static dev.weft.TileMatrices.assertMatrix;
import static dev.weft.TileMatrices.element;
import static dev.weft.TileMatrices.filled;
import static dev.weft.TileMatrices.untouched;

import dev.weft.internal.process.Settings;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/**
 * Random loops of tile calls, against the same calls on plain arrays. They try the lowerings'
 * analyses: what may be loaded early, shared by two blocks, or left running.
 */
class TileProgramTest {
  private static final int SIDE = 32;
  private static final int DEPTH = 7 * SIDE + 8;

  private enum Call {
    LOAD_LEFT,
    GATHER_LEFT,
    LOAD_RIGHT,
    NEGATE_LEFT,
    MULTIPLY,
    MULTIPLY_TURNED,
    MULTIPLY_TWICE,
    WRAP_SUMS
  }

  private enum When {
    ALWAYS,
    IN_EVEN_ROUNDS,
    IN_EVEN_ROWS,
    TWICE,
    UNLESS_LAST_COLUMN_STOPS
  }

  /** The tiles of one block. */
  private interface Tiles {
    void run(Call call, long k);
  }

  /** A list, which the compiler unrolls. */
  private record Step(Call call, When when, Step next) {
    /** Gives whether the loop goes on. */
    boolean run(Tiles tiles, long k, int row, int column) {

      if (when == When.UNLESS_LAST_COLUMN_STOPS && column == 1 && k >= 3 * SIDE) return false;
      if (when == When.TWICE) {
        for (long at = k; at < k + 2 * SIDE; at += SIDE) tiles.run(call, at);
      } else if (when == When.IN_EVEN_ROUNDS
          ? k % (2 * SIDE) == 0
          : when != When.IN_EVEN_ROWS || row % 2 == 0) {
        tiles.run(call, k);
      }
      return next == null || next.run(tiles, k, row, column);
    }

    @Override
    public String toString() {
      return call + " " + when + (next == null ? "" : ", " + next);
    }
  }

  private record Program(Step before, Step round, Const<Integer> rows) {
    void run(Tiles tiles, long depth, int row, int column) {
      if (before != null) before.run(tiles, SIDE, row, column);
      for (long k = 0; k < depth && round.run(tiles, k, row, column); ) k += SIDE;
    }
  }

  private record OnDevice(
      KernelThread t,
      DeviceArray<Float> a,
      DeviceArray<Float> b,
      SharedTile<Float> left,
      SharedTile<Float> right,
      RegisterTile<Float> sums,
      long row,
      long column)
      implements Tiles {
    @Override
    public void run(Call call, long k) {
      switch (call) {
        case LOAD_LEFT -> left.load(a, row, k);
        case GATHER_LEFT -> left.loadRows(a, i -> (row + i) ^ 5, k);
        case LOAD_RIGHT -> right.load(b, k, column);
        case NEGATE_LEFT -> left.map(x -> -x);
        case MULTIPLY -> sums.addProduct(left, right);
        case MULTIPLY_TURNED -> sums.addProduct(left, right.transpose());
        case WRAP_SUMS -> sums.map(x -> (float) ((int) (float) x & 63));
        case MULTIPLY_TWICE -> {
          RegisterTile<Float> inner = RegisterTile.accumulator(t, left.rows(), SIDE);
          inner.addProduct(left, right);
          inner.map(x -> (float) ((int) (float) x & 3));
          sums.addProduct(inner, right);
        }
      }
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record OnHost(int[][] left, int[][] right, int[][] sums, int m, int row, int column)
      implements Tiles {
    @Override
    public void run(Call call, long k) {
      switch (call) {
        case LOAD_LEFT -> set(left, (i, j) -> ofLeft(row + i, k + j));
        case GATHER_LEFT -> set(left, (i, j) -> ofLeft((row + i) ^ 5, k + j));
        case LOAD_RIGHT ->
            set(right, (i, j) -> k + i < DEPTH ? (int) element(2, k + i, column + j) : 0);
        case NEGATE_LEFT -> set(left, (i, j) -> -left[i][j]);
        case MULTIPLY -> set(sums, (i, j) -> sums[i][j] + dot(left[i], j, false));
        case MULTIPLY_TURNED -> set(sums, (i, j) -> sums[i][j] + dot(left[i], j, true));
        case WRAP_SUMS -> set(sums, (i, j) -> sums[i][j] & 63);
        case MULTIPLY_TWICE -> {
          int[][] inner = new int[left.length][SIDE];
          set(inner, (i, j) -> dot(left[i], j, false) & 3);
          set(sums, (i, j) -> sums[i][j] + dot(inner[i], j, false));
        }
      }
    }

    private int ofLeft(int i, long k) {
      return i < m && k < DEPTH ? (int) element(1, i, k) : 0;
    }

    private int dot(int[] line, int j, boolean turned) {
      int sum = 0;
      for (int k = 0; k < SIDE; k++) sum += line[k] * (turned ? right[j][k] : right[k][j]);
      return sum;
    }

    private static void set(int[][] tile, IntBinaryOperator value) {
      for (int i = 0; i < tile.length; i++) {
        for (int j = 0; j < SIDE; j++) tile[i][j] = value.applyAsInt(i, j);
      }
    }
  }

  @OnEveryDevice
  void randomProgramsMatchPlainArrays(Device device) {
    boolean fast = TestDevices.isFast(device);
    int kernels = Settings.get("fuzz_kernels").map(Integer::parseInt).orElse(300);
    int programs = kernels / (fast && device.capabilities().hardwareLanes() ? 6 : 50);
    long first = Settings.get("fuzz_seed").map(Long::parseLong).orElse(0L);
    for (long seed = first; seed < first + programs; seed++) {
      Random random = new Random(seed * 104_729L);
      Program program = program(random, fast ? 64 * (1 + random.nextInt(3)) : 32);
      // A GPU gets several blocks for each multiprocessor.
      int down = fast && device.capabilities().hardwareLanes() ? 300 + random.nextInt(2) : 2;
      try (var _ = Scope.open()) {
        check(device, program, down, "seed " + seed + ": " + program);
      }
    }
  }

  private static Program program(Random random, int rows) {
    Call leftLoad = random.nextInt(4) == 0 ? Call.GATHER_LEFT : Call.LOAD_LEFT;
    List<Call> first = new ArrayList<>(List.of(leftLoad, Call.LOAD_RIGHT));
    Collections.shuffle(first, random);
    boolean loadsFirst = random.nextBoolean();
    List<Call> calls = new ArrayList<>(first);
    calls.add(random.nextInt(3) == 0 ? Call.MULTIPLY_TWICE : Call.MULTIPLY);
    for (int more = random.nextInt(3); more > 0; more--)
      calls.add(Call.values()[random.nextInt(Call.values().length)]);
    if (loadsFirst) Collections.shuffle(calls, random);
    Step round = null;
    for (int at = calls.size() - 1; at >= 0; at--) {
      // A tile must be loaded before it is used.
      boolean free = (loadsFirst || at > 1) && random.nextInt(3) == 0;
      round =
          new Step(
              calls.get(at),
              free ? When.values()[random.nextInt(When.values().length)] : When.ALWAYS,
              round);
    }
    Step before = new Step(first.get(0), When.ALWAYS, new Step(first.get(1), When.ALWAYS, null));
    return new Program(loadsFirst ? before : null, round, Const.of(rows));
  }

  private static void check(Device device, Program program, int down, String what) {
    int rows = program.rows.get();
    int m = down * rows - 3;
    int across = 2;
    DeviceArray<Float> a = filled(device, DType.BF16, 1, m, DEPTH);
    DeviceArray<Float> b = filled(device, DType.BF16, 2, DEPTH, across * SIDE);
    DeviceArray<Float> c = untouched(device, DType.F32, m, b.extent(1));
    device.launch(
        Grid.of((long) down * across, 2 * rows),
        t -> {
          int height = program.rows.get();
          int row = t.block() / across;
          int column = t.block() % across;
          OnDevice tiles =
              new OnDevice(
                  t,
                  a,
                  b,
                  SharedTile.of(t, DType.BF16, height, SIDE),
                  SharedTile.of(t, DType.BF16, SIDE, SIDE),
                  RegisterTile.accumulator(t, height, SIDE),
                  (long) row * height,
                  (long) column * SIDE);
          program.run(tiles, a.extent(1), row, column);
          tiles.sums.store(c, tiles.row, tiles.column);
        });
    List<int[][]> expected =
        IntStream.range(0, down * across)
            .parallel()
            .mapToObj(
                block -> {
                  int row = block / across;
                  int column = block % across;
                  OnHost tiles =
                      new OnHost(
                          new int[rows][SIDE],
                          new int[SIDE][SIDE],
                          new int[rows][SIDE],
                          m,
                          row * rows,
                          column * SIDE);
                  program.run(tiles, DEPTH, row, column);
                  return tiles.sums;
                })
            .toList();
    assertMatrix(
        what, c, (i, j) -> (float) expected.get(i / rows * across + j / SIDE)[i % rows][j % SIDE]);
  }
}
