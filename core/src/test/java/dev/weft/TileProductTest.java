package dev.weft;

import static dev.weft.TileMatrices.UNTOUCHED;
import static dev.weft.TileMatrices.assertMatrix;
import static dev.weft.TileMatrices.element;
import static dev.weft.TileMatrices.filled;
import static dev.weft.TileMatrices.floats;
import static dev.weft.TileMatrices.product;
import static dev.weft.TileMatrices.untouched;
import static dev.weft.TileMatrices.view;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/**
 * The manual's loop in many forms, against plain loops. The elements are small integers, so every
 * sum is exact in any order.
 */
class TileProductTest {
  private static final List<DType<Float>> HALVES = List.of(DType.F16, DType.BF16);

  /** All of it is compiled in. */
  private record Tiling(
      Const<Integer> rows,
      Const<Integer> columns,
      Const<Integer> depth,
      int threads,
      Const<Boolean> leftTurned,
      Const<Boolean> rightTurned) {
    static Tiling of(
        int rows, int columns, int depth, int threads, boolean leftTurned, boolean rightTurned) {
      return new Tiling(
          Const.of(rows),
          Const.of(columns),
          Const.of(depth),
          threads,
          Const.of(leftTurned),
          Const.of(rightTurned));
    }

    static Tiling plain() {
      return of(64, 64, 32, 128, false, false);
    }

    Grid grid(long m, long n, int batch) {
      return Grid.of(batch * Math.ceilDiv(m, rows.get()) * Math.ceilDiv(n, columns.get()), threads);
    }

    /** Runs one block's part of c = a b. */
    void multiply(
        KernelThread t,
        int block,
        DeviceArray<Float> a,
        DeviceArray<Float> b,
        DeviceArray<Float> c,
        Step step) {
      SharedTile<Float> left = tile(t, a.type(), rows.get(), depth.get(), leftTurned.get());
      SharedTile<Float> right = tile(t, b.type(), depth.get(), columns.get(), rightTurned.get());
      RegisterTile<Float> sums = RegisterTile.accumulator(t, rows.get(), columns.get());
      int across = (int) Math.ceilDiv(c.extent(1), columns.get());
      long row = (long) rows.get() * (block / across);
      long column = (long) columns.get() * (block % across);
      for (long k = 0; k < a.extent(1); k += depth.get()) {
        left.load(a, row, k);
        right.load(b, k, column);
        step.beforeProduct(left);
        sums.addProduct(left, right);
      }
      step.beforeStore(sums, column);
      sums.store(c, row, column);
    }

    private static <T> SharedTile<T> tile(
        KernelThread t, DType<T> type, int height, int width, boolean turned) {
      return turned
          ? SharedTile.of(t, type, width, height).transpose()
          : SharedTile.of(t, type, height, width);
    }
  }

  /** What a test adds to the loop. */
  static class Step {
    void beforeProduct(SharedTile<Float> left) {}

    void beforeStore(RegisterTile<Float> sums, long column) {}
  }

  @OnEveryDevice
  void randomTilingsShapesAndViewsMatchLoops(Device device) {
    int[][] blocks = {
      {64, 64, 128},
      {128, 16, 128},
      {64, 96, 256},
      {128, 48, 256},
      {192, 32, 384},
      {128, 256, 256},
      {256, 128, 256},
      {128, 160, 512},
      {64, 208, 128},
      {192, 256, 384}
    };
    boolean large = device.capabilities().maxSharedBytes() > 128 << 10;
    int trials = !TestDevices.isFast(device) ? 2 : device.capabilities().hardwareLanes() ? 45 : 9;
    for (int seed = 0; seed < trials; seed++) {
      Random random = new Random(seed * 7919L);
      int[] block = blocks[seed % blocks.length];
      int depth = 16 * List.of(1, 2, 3, 4, 4, 8).get(random.nextInt(large ? 6 : 4));
      Tiling tiling =
          Tiling.of(
              block[0], block[1], depth, block[2], random.nextBoolean(), random.nextBoolean());
      DType<Float> type = HALVES.get(random.nextInt(2));
      int m = 1 + random.nextInt(TestDevices.size(device, 400, 70));
      int n = 1 + random.nextInt(TestDevices.size(device, 400, 20));
      int k = 1 + random.nextInt(TestDevices.size(device, 900, 40));
      // One in five has rows that a copy engine cannot take.
      int pitch = seed % 5 == 4 ? 1 : 8;
      try (var _ = Scope.open()) {
        DeviceArray<Float> a = view(filled(device, type, 1, m, k), pitch, random.nextBoolean());
        DeviceArray<Float> b = view(filled(device, type, 2, k, n), pitch, random.nextBoolean());
        DType<Float> result =
            List.of(DType.F32, DType.F32, DType.F16, DType.BF16).get(random.nextInt(4));
        DeviceArray<Float> whole =
            untouched(device, result, m + 3, Math.ceilDiv(n + 9L, pitch) * pitch);
        DeviceArray<Float> c = whole.slice(0, m).slice(1, 0, n, 1);
        device.launch(
            tiling.grid(m, n, 1), t -> tiling.multiply(t, t.block(), a, b, c, new Step()));
        assertMatrix(
            "seed " + seed, whole, (i, j) -> i < m && j < n ? product(i, j, k) : UNTOUCHED);
      }
    }
  }

  @OnEveryDevice
  void blocksInAnyArrangementEachGetTheirOwnPart(Device device) {
    assumeTrue(TestDevices.isFast(device) && device.capabilities().hardwareLanes());
    // Even and odd rows and columns of blocks, in whole and broken bands.
    int[][] arrangements = {{2, 2}, {18, 9}, {35, 6}, {19, 7}, {1, 150}, {40, 1}, {32, 10}};
    for (Tiling tiling :
        List.of(
            Tiling.of(64, 128, 32, 128, false, false), Tiling.of(128, 64, 32, 256, false, false))) {
      for (int[] blocks : arrangements) {
        int m = blocks[0] * tiling.rows.get() - 3;
        int n = blocks[1] * tiling.columns.get() - 8;
        try (var _ = Scope.open()) {
          DeviceArray<Float> a = filled(device, DType.BF16, 1, m, 232);
          DeviceArray<Float> b = filled(device, DType.BF16, 2, 232, n);
          DeviceArray<Float> c = untouched(device, DType.F32, m, n);
          device.launch(
              tiling.grid(m, n, 1), t -> tiling.multiply(t, t.block(), a, b, c, new Step()));
          assertMatrix(m + " rows", c, (i, j) -> product(i, j, 232));
        }
      }
    }
  }

  @OnEveryDevice
  void aResultThatNoEngineCanStoreIsStillWhole(Device device) {
    DeviceArray<Float> a = filled(device, DType.BF16, 1, 130, 64);
    DeviceArray<Float> b = filled(device, DType.BF16, 2, 64, 80);
    Tiling tiling = Tiling.plain();
    for (int[] shape : new int[][] {{0, 80}, {0, 77}, {1, 80}, {0, 80}}) {
      DeviceArray<Float> whole = untouched(device, DType.BF16, 130, shape[1]);
      DeviceArray<Float> c = whole.slice(1, shape[0], shape[1], 1);
      device.launch(
          tiling.grid(130, 77, 1), t -> tiling.multiply(t, t.block(), a, b, c, new Step()));
      assertMatrix("", whole, (i, j) -> j < shape[0] ? UNTOUCHED : product(i, j - shape[0], 64));
    }
  }

  @OnEveryDevice
  void gatheredRowsAreMultipliedAndAddedAtomically(Device device) {
    int m = TestDevices.size(device, 5000, 70);
    for (int depth : new int[] {200, 37}) {
      DeviceArray<Float> a = filled(device, DType.F16, 1, 50, depth);
      DeviceArray<Float> b = filled(device, DType.F16, 2, depth, 40);
      I32Array chosen =
          I32Array.of(device, IntStream.range(0, m).map(i -> i * 7 % 53 - 1).toArray());
      DeviceArray<Float> c = untouched(device, DType.F32, m, 40);
      // Two blocks share each part, and take the depth in turns.
      device.launch(
          Grid.of(2L * Math.ceilDiv(m, 64), 128),
          t -> {
            SharedTile<Float> left = SharedTile.of(t, DType.F16, 64, 16);
            SharedTile<Float> right = SharedTile.of(t, DType.F16, 16, 48);
            RegisterTile<Float> sums = RegisterTile.accumulator(t, 64, 48);
            int first = t.block() / 2 * 64;
            for (long k = t.block() % 2 * 16L; k < depth; k += 32) {
              left.loadRows(a, i -> first + i < m ? chosen.get(first + i) : -1, k);
              right.load(b, k, 0);
              sums.addProduct(left, right);
            }
            sums.addTo(c, first, 0);
          });
      assertMatrix(
          "depth " + depth,
          c,
          (i, j) -> {
            int row = i * 7 % 53 - 1;
            return UNTOUCHED + (row >= 0 && row < 50 ? product(row, j, depth) : 0);
          });
    }
  }

  @OnEveryDevice
  @Tag("faults")
  void aFaultInAGatherStoresNothing(Device device) {
    DeviceArray<Float> a = filled(device, DType.F16, 1, 64, 64);
    I32Array tooShort = I32Array.zeros(device, 100);
    DeviceArray<Float> c = untouched(device, DType.F32, 64, 64);
    device.launch(
        Grid.of(1, 128),
        t -> {
          SharedTile<Float> tile = SharedTile.of(t, DType.F16, 64, 64);
          RegisterTile<Float> sums = RegisterTile.accumulator(t, 64, 64);
          for (int k = 0; k < a.extent(0); k += 16) {
            int first = k;
            tile.loadRows(a, i -> tooShort.get(first + i), 0);
            sums.addProduct(tile, tile);
          }
          sums.store(c, 0, 0);
        });
    assertThrows(IndexOutOfBoundsException.class, device::synchronize);
    assertMatrix("", c, (_, _) -> UNTOUCHED);
  }

  @OnEveryDevice
  void everyFormatOfMatrixUnitsMatchesLoops(Device device) {
    for (int turns = 0; turns < (TestDevices.isFast(device) ? 4 : 2); turns++) {
      Tiling tiling = Tiling.of(32, 64, 32, 128, turns == 1 || turns == 2, turns % 2 == 1);
      checkFormat(device, tiling, DType.F64, DType.F64);
      checkFormat(device, tiling, DType.I8, DType.I32);
      checkFormat(device, tiling, DType.F32, DType.F32);
    }
  }

  private static <S, T> void checkFormat(
      Device device, Tiling tiling, DType<S> factors, DType<T> result) {
    int m = TestDevices.size(device, 150, 35);
    int n = TestDevices.size(device, 144, 20);
    int k = TestDevices.size(device, 336, 48);
    // Doubles must keep bits that floats lack.
    long scale = factors.equals(DType.F64) ? (1L << 30) + 1 : 37;
    DeviceArray<S> a = DeviceArray.uninitialized(device, factors, m, k);
    DeviceArray<S> b = DeviceArray.uninitialized(device, factors, k, n);
    DeviceArray<T> c = DeviceArray.uninitialized(device, result, m, n);
    device.forEach(
        m, k, (i, j) -> a.store(i, j, factors.fromLong(scale * (long) element(1, i, j))));
    device.forEach(k, n, (i, j) -> b.store(i, j, factors.fromDouble(element(2, i, j))));
    int across = Math.ceilDiv(n, 64);
    device.launch(
        tiling.grid(m, n, 1),
        t -> {
          SharedTile<S> left = Tiling.tile(t, factors, 32, 32, tiling.leftTurned.get());
          SharedTile<S> right = Tiling.tile(t, factors, 32, 64, tiling.rightTurned.get());
          RegisterTile<T> sums = RegisterTile.accumulator(t, result, 32, 64);
          for (long depth = 0; depth < k; depth += 32) {
            left.load(a, 32L * (t.block() / across), depth);
            right.load(b, depth, 64L * (t.block() % across));
            addProduct(sums, left, right);
          }
          sums.store(c, 32L * (t.block() / across), 64L * (t.block() % across));
        });
    DeviceArray<Float> scaled = untouched(device, DType.F32, m, n);
    device.forEach(
        m,
        n,
        (i, j) -> {
          long sum = result.toLong(c.load(i, j));
          scaled.store(i, j, sum % scale == 0 ? (float) Math.floorDiv(sum, scale) : Float.NaN);
        });
    assertMatrix(factors + " " + tiling, scaled, (i, j) -> product(i, j, k));
  }

  @SuppressWarnings("unchecked") // The type is tested.
  private static <S> void addProduct(
      RegisterTile<?> sums, SharedTile<S> left, SharedTile<S> right) {
    if (left.type().equals(DType.F32))
      sums.addProductTf32((SharedTile<Float>) left, (SharedTile<Float>) right);
    else sums.addProduct(left, right);
  }

  @OnEveryDevice
  void eachBlockCanTakeAnotherMatrixOfABatch(Device device) {
    // Far more blocks than a GPU runs at once.
    int batch = TestDevices.size(device, 1500, 2);
    DeviceArray<Float> a = filled(device, DType.BF16, 1, batch * 40, 72).reshape(batch, 40, 72);
    DeviceArray<Float> b = filled(device, DType.BF16, 2, 72, 24);
    DeviceArray<Float> c = untouched(device, DType.F32, batch * 40L, 24);
    DeviceArray<Float> each = c.reshape(batch, 40, 24);
    Tiling tiling = Tiling.plain();
    device.launch(
        tiling.grid(40, 24, batch),
        t ->
            tiling.multiply(
                t, 0, a.select(0, t.block()), b, each.select(0, t.block()), new Step()));
    assertMatrix("", c, (i, j) -> product(i, j, 72));
  }

  @OnEveryDevice
  void threadsMayChangeAFactorAndTheSums(Device device) {
    int m = TestDevices.size(device, 64 * 700, 70);
    DeviceArray<Float> a = filled(device, DType.F16, 1, m, 104);
    DeviceArray<Float> b = filled(device, DType.F16, 2, 104, 64);
    DeviceArray<Float> bias = filled(device, DType.F32, 3, 1, 64);
    DeviceArray<Float> c = untouched(device, DType.F32, m, 64);
    Step step =
        new Step() {
          @Override
          void beforeProduct(SharedTile<Float> left) {
            left.update((row, _, value) -> row % 2 == 0 ? value : -value);
          }

          @Override
          void beforeStore(RegisterTile<Float> sums, long column) {
            sums.update((row, j, sum) -> sum + row + bias.load(0, column + j));
          }
        };
    Tiling tiling = Tiling.plain();
    device.launch(tiling.grid(m, 64, 1), t -> tiling.multiply(t, t.block(), a, b, c, step));
    assertMatrix(
        "", c, (i, j) -> (i % 2 == 0 ? 1 : -1) * product(i, j, 104) + i % 64 + element(3, 0, j));
  }

  @OnEveryDevice
  @Tag("faults")
  void aFaultInSomeThreadsOrBlocksHoldsUpNoOthers(Device device) {
    int m = TestDevices.size(device, 64 * 700, 128);
    DeviceArray<Float> a = filled(device, DType.F16, 1, m, 64);
    DeviceArray<Float> b = filled(device, DType.F16, 2, 64, 64);
    F32Array tooShort = F32Array.zeros(device, 63);
    DeviceArray<Float> c = untouched(device, DType.F32, m, 64);
    Step step =
        new Step() {
          @Override
          void beforeStore(RegisterTile<Float> sums, long column) {
            sums.update((_, j, sum) -> sum + tooShort.get(j));
          }
        };
    Tiling tiling = Tiling.plain();
    device.launch(tiling.grid(m, 64, 1), t -> tiling.multiply(t, t.block(), a, b, c, step));
    assertThrows(IndexOutOfBoundsException.class, device::synchronize);
    float[] stored = floats(c);
    for (int i = 0; i < m; i++) assertEquals(UNTOUCHED, stored[i * 64 + 63]);

    c.fill(UNTOUCHED);
    device.launch(
        tiling.grid(m, 64, 1),
        t -> tiling.multiply(t, t.block() * t.block() / t.block(), a, b, c, new Step()));
    assertThrows(ArithmeticException.class, device::synchronize);
    assertMatrix("", c, (i, j) -> i < 64 ? UNTOUCHED : product(i, j, 64));
  }

  @OnEveryDevice
  void tilesMayStartBeforeAMatrixOrFarPastIt(Device device) {
    DeviceArray<Float> a = filled(device, DType.BF16, 1, 48, 32);
    DeviceArray<Float> b = filled(device, DType.BF16, 2, 32, 40);
    DeviceArray<Float> c = untouched(device, DType.F32, 48, 40);
    device.launch(
        Grid.of(1, 128),
        t -> {
          SharedTile<Float> left = SharedTile.of(t, DType.BF16, 64, 64);
          SharedTile<Float> right = SharedTile.of(t, DType.BF16, 64, 64);
          RegisterTile<Float> sums = RegisterTile.accumulator(t, 64, 64);
          for (long k = -16; k < 1L << 33; k += 1L << 32) {
            left.load(a, -5, k);
            right.load(b, k, -8);
            sums.addProduct(left, right);
          }
          sums.store(c, -5, -8);
        });
    assertMatrix("", c, (i, j) -> product(i, j, 32));
  }

  @OnEveryDevice
  void aGraphKeepsItsMatricesAndASavedOneRunsToo(Device device, @TempDir Path folder)
      throws IOException {
    DeviceArray<Float> a = filled(device, DType.F16, 1, 70, 40);
    DeviceArray<Float> b = filled(device, DType.F16, 2, 40, 24);
    DeviceArray<Float> c = untouched(device, DType.F32, 70, 24);
    DeviceArray<Float> other = c.copy();
    Tiling tiling = Tiling.plain();
    Graph graph =
        device.record(
            () ->
                device.launch(
                    tiling.grid(70, 24, 1),
                    t -> tiling.multiply(t, t.block(), a, b, c, new Step())));
    graph.save(folder.resolve("product"), Map.of(), Map.of("c", c));
    graph.replay();
    graph.rebind(c, other);
    graph.replay();
    Graph loaded = Graph.load(device, folder.resolve("product"));
    loaded.replay();
    for (DeviceArray<Float> result : List.of(c, other, loaded.output("c", DType.F32)))
      assertMatrix("", result, (i, j) -> product(i, j, 40));
  }

  @OnEveryDevice
  void rowsAreReducedSpreadAndMultipliedInRegisters(Device device) {
    checkRows(device, DType.BF16, 64, 48, 128);
    checkRows(device, DType.F32, 32, 16, 64);
    if (TestDevices.isFast(device)) checkRows(device, DType.F16, 256, 32, 256);
  }

  /**
   * Each row of a is lowered by its greatest element and raised by its shift, and then multiplies
   * b.
   */
  private static void checkRows(
      Device device, DType<Float> type, int rows, int columns, int threads) {
    int m = 2 * rows - 5;
    DeviceArray<Float> a = filled(device, type, 1, m, columns);
    DeviceArray<Float> b = filled(device, type, 2, columns, 40);
    DeviceArray<Float> shifts = filled(device, DType.F16, 3, m, 1);
    DeviceArray<Float> totals = untouched(device, DType.F32, m, 1);
    DeviceArray<Float> c = untouched(device, DType.F32, m, 40);
    Const<Integer> height = Const.of(rows);
    Const<Integer> depth = Const.of(columns);
    device.launch(
        Grid.of(2, threads),
        t -> {
          long row = (long) t.block() * height.get();
          RegisterTile<Float> left = RegisterTile.accumulator(t, height.get(), depth.get());
          RegisterTile<Float> sums = RegisterTile.accumulator(t, height.get(), 48);
          SharedTile<Float> right = SharedTile.of(t, type, depth.get(), 48);
          left.load(a, row, 0);
          left.update((i, j, value) -> j == i % 16 ? value + i % 13 : value);
          TileColumn<Float> shift = TileColumn.of(t, height.get(), 0);
          shift.load(shifts, row);
          shift.combine(
              left.reduceRows(Float.NEGATIVE_INFINITY, Math::max), (up, most) -> up - most);
          left.combineRows(shift, Float::sum);
          left.reduceRows(0f, Float::sum).store(totals, row);
          right.load(b, 0, 0);
          sums.addProduct(left, right);
          sums.store(c, row, 0);
        });
    BiFunction<Integer, Integer, Float> raised =
        (i, j) -> element(1, i, j) + (j == i % rows % 16 ? i % rows % 13 : 0);
    BiFunction<Integer, Integer, Double> shifted =
        (i, j) ->
            raised.apply(i, j)
                + element(3, i, 0)
                - IntStream.range(0, columns)
                    .mapToDouble(k -> raised.apply(i, k))
                    .max()
                    .orElseThrow();
    assertMatrix(
        "totals",
        totals,
        (i, _) -> (float) IntStream.range(0, columns).mapToDouble(k -> shifted.apply(i, k)).sum());
    assertMatrix(
        "product",
        c,
        (i, j) ->
            (float)
                IntStream.range(0, columns)
                    .mapToDouble(k -> shifted.apply(i, k) * element(2, k, j))
                    .sum());
  }

  @OnEveryDevice
  void columnsAreReducedAndSpread(Device device) {
    checkColumns(device, Tiling.of(128, 32, 16, 128, false, false));
    checkColumns(device, Tiling.of(24, 16, 16, 64, false, false));
    if (TestDevices.isFast(device)) checkColumns(device, Tiling.of(64, 96, 16, 256, false, false));
  }

  /** Each column of the product is lowered by its sum in the block. */
  private static void checkColumns(Device device, Tiling tiling) {
    int rows = tiling.rows.get();
    DeviceArray<Float> a = filled(device, DType.F16, 1, 2 * rows, 16);
    DeviceArray<Float> b = filled(device, DType.F16, 2, 16, tiling.columns.get());
    DeviceArray<Float> c = untouched(device, DType.F32, 2L * rows, tiling.columns.get());
    device.launch(
        Grid.of(2, tiling.threads),
        t -> {
          SharedTile<Float> totals = SharedTile.of(t, DType.F32, 1, tiling.columns.get());
          Step step =
              new Step() {
                @Override
                void beforeStore(RegisterTile<Float> sums, long column) {
                  sums.reduceColumns(0f, Float::sum, totals);
                  sums.combineColumns(totals, (sum, total) -> sum - total);
                }
              };
          tiling.multiply(t, t.block(), a, b, c, step);
        });
    assertMatrix(
        rows + " rows",
        c,
        (i, j) ->
            product(i, j, 16)
                - IntStream.range(0, rows)
                    .map(r -> (int) product(i / rows * rows + r, j, 16))
                    .sum());
  }

  @OnEveryDevice
  @Tag("faults")
  void rowsThatNoWaveCanHoldAreNamed(Device device) {
    GraphTest.assertMessage(
        "128 threads and 32 rows",
        () -> {
          device.launch(
              Grid.of(1, 128), t -> RegisterTile.accumulator(t, 32, 64).reduceRows(0f, Float::sum));
          device.synchronize();
        });
  }
}
