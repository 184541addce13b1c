package dev.weft.bench.dense;

import dev.weft.Const;
import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.RegisterTile;
import dev.weft.SharedTile;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;

/**
 * The square of a matrix as a user would write it with tiles, against the vendor's BLAS.
 *
 * @param tolerance of a sum, relative to it
 */
public record TileGemm<T>(String name, Target target, Tiling<T> tiling, double tolerance)
    implements Workload {
  public static final TileGemm<Float> BF16 =
      new TileGemm<>(
          "tile-gemm",
          new Target.Ratio(0.97),
          new Tiling<>(DType.BF16, DType.F32, Const.of(128), Const.of(256), Const.of(64), 256),
          Matmul.RELATIVE_TOLERANCE);

  public static final TileGemm<Double> F64 =
      new TileGemm<>(
          "tile-gemm-f64",
          new Target.Ratio(1.05),
          new Tiling<>(DType.F64, DType.F64, Const.of(128), Const.of(128), Const.of(32), 256),
          1e-13);

  /** The types of the factors and the sums, and the shape of a block's work. */
  public record Tiling<T>(
      DType<T> factors,
      DType<T> sums,
      Const<Integer> rows,
      Const<Integer> columns,
      Const<Integer> depth,
      int threads) {
    /** The manual's loop, with checks on. */
    void multiply(
        KernelThread t, DeviceArray<T> a, DeviceArray<T> b, DeviceArray<T> c, int across) {
      SharedTile<T> left = SharedTile.of(t, factors, rows.get(), depth.get());
      SharedTile<T> right = SharedTile.of(t, factors, depth.get(), columns.get());
      RegisterTile<T> total = RegisterTile.accumulator(t, sums, rows.get(), columns.get());
      long row = (long) rows.get() * (t.block() / across);
      long column = (long) columns.get() * (t.block() % across);
      for (long k = 0; k < a.extent(1); k += depth.get()) {
        left.load(a, row, k);
        right.load(b, k, column);
        total.addProduct(left, right);
      }
      total.store(c, row, column);
    }
  }

  @Override
  public Trial prepare(Device device) {
    int side = Workload.isGpu(device) ? 4096 : 128;
    Tiling<T> own = tiling;
    CounterRandom random = Inputs.fresh();
    DeviceArray<T> x = DeviceArray.uninitialized(device, own.factors, side, side);
    DeviceArray<T> square = DeviceArray.uninitialized(device, own.factors, side, side);
    device.forEach(x.length(), i -> x.store(i, own.factors.fromDouble(random.doubleAt(i))));
    int across = Math.ceilDiv(side, own.columns.get());
    Grid grid = Grid.of((long) Math.ceilDiv(side, own.rows.get()) * across, own.threads);
    return new Trial(
        side + "^3 " + own.factors,
        10,
        () -> device.launch(grid, t -> own.multiply(t, x, x, square, across)),
        () -> check(doubles(square), doubles(x), side));
  }

  private double[] doubles(DeviceArray<T> matrix) {
    try (F64Array wide = F64Array.uninitialized(matrix.device(), matrix.length())) {
      matrix
          .device()
          .forEach(wide.length(), i -> wide.set(i, matrix.type().toDouble(matrix.load(i))));
      return wide.toArray();
    }
  }

  private void check(double[] result, double[] x, int side) {
    Matmul.check(i -> result[i], i -> x[i], side, tolerance);
  }
}
