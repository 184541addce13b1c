package dev.weft.tensor.internal.kernels.attention;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.Grid;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of a kernel's tiles.
 *
 * @param band the rows that a block keeps
 * @param step the rows that it goes through at a time
 * @param keySize the columns of queries and keys
 * @param valueSize those of values and results
 */
record Tiling(
    Const<Integer> band, Const<Integer> step, Const<Integer> keySize, Const<Integer> valueSize) {
  static final int MAX_SIDE = 128;
  private static final int SQUARE = 16;

  /**
   * The largest tiles that fit a device, or null if none do.
   *
   * @param rows how many there are to keep
   * @param sums the columns of a block's results
   * @param gradient whether a block keeps values beside its keys, and so has two tiles of scores
   */
  static @Nullable Tiling of(
      Device device,
      int pieces,
      long rows,
      long keySize,
      long valueSize,
      long sums,
      boolean gradient) {
    int keys = padded(keySize);
    int values = padded(valueSize);
    // Wide sums leave the scores fewer registers.
    int longest =
        sums > MAX_SIDE || sums > Math.max(keys, values) || pieces > 1 ? MAX_SIDE / 2 : MAX_SIDE;
    for (int band = rows > MAX_SIDE / 2 ? MAX_SIDE : MAX_SIDE / 2; band > SQUARE; band /= 2) {
      for (int step = longest; step >= Math.max(band / 4, SQUARE); step /= 2) {
        int bytes =
            bytes(band + step, keys)
                + bytes(gradient ? band + step : step, values)
                + bytes(gradient ? 2 * band : band, step);
        if (pieces * bytes <= device.capabilities().maxSharedBytes())
          return new Tiling(Const.of(band), Const.of(step), Const.of(keys), Const.of(values));
      }
    }
    return null;
  }

  private static int padded(long size) {
    return (int) Math.ceilDiv(size, SQUARE) * SQUARE;
  }

  private static int bytes(int rows, int columns) {
    return rows * (columns * Short.BYTES + 16);
  }

  Grid grid(long blocks) {
    return Grid.of(blocks, 2 * band.get());
  }
}
