package dev.weft.tensor.internal.kernels.products;

import dev.weft.Capabilities;
import dev.weft.Unchecked;

/**
 * Which tiles each block takes. The blocks of a matrix lie in a rectangle, which moves down or
 * across from one turn to the next. Neighbours then share a factor in every turn.
 */
@Unchecked
record Turns(int count, int blocks, int across, int rowStep, int columnStep) {
  private static final int MOST = 32;

  /** One tile for each block. */
  static Turns single(Tiling tiling, int rows, int columns) {
    int across = Math.ceilDiv(columns, tiling.columns());
    return new Turns(
        1, Math.multiplyExact(Math.ceilDiv(rows, tiling.rows()), across), across, 0, 0);
  }

  /** Those that end soonest, if the last tile of each block takes half a turn more. */
  static Turns of(Capabilities device, Tiling tiling, int batch, int rows, int columns) {
    Turns best = single(tiling, rows, columns);
    int across = best.across;
    int down = best.blocks / across;
    // Smaller blocks share a multiprocessor, and one's epilogue runs beside another's product.
    for (int count = 2; tiling.threads() > 128 && count <= MOST; count++) {
      int height = Math.ceilDiv(down, count);
      // Blocks load in pairs if they can.
      int width = Math.ceilDiv(across, 2 * count) * 2;
      for (Turns turns :
          new Turns[] {
            new Turns(count, height * across, across, height, 0),
            new Turns(count, down * width, width, 0, width)
          }) {
        if (turns.time(device, batch) < best.time(device, batch)) best = turns;
      }
    }
    return best;
  }

  private long time(Capabilities device, long batch) {
    return Math.ceilDiv(batch * blocks, device.multiprocessors()) * (2L * count + 1);
  }

  /** A tile's matrix, and its place there, counted in tiles. */
  record Place(int matrix, int row, int column) {}

  /** It divides, which the GPU's compiler does not move out of a loop. */
  Place first(int block) {
    return new Place(block / blocks, block % blocks / across, block % blocks % across);
  }

  Place after(Place first, int turn) {
    return new Place(first.matrix, first.row + turn * rowStep, first.column + turn * columnStep);
  }
}
