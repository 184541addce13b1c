package dev.weft.tensor.internal.kernels.products;

import dev.weft.Device;
import dev.weft.SharedTile;
import java.util.function.IntConsumer;

/** Where the tiles of one side of a product come from. */
sealed interface TileSource permits StoredMatrices, GatheredRows {
  /**
   * One for the factor, or one for each of its {@link Pieces}. Copies are in the caller's scope.
   */
  static TileSource[] of(Device device, Factor factor, boolean inPieces) {
    return factor.axes().lines().rank() + factor.axes().depths().rank() > 2
        ? GatheredRows.of(device, factor, inPieces)
        : StoredMatrices.of(device, factor, inPieces);
  }

  /** Whether a row of its tiles runs along the depth, or else across the lines. */
  boolean runsAlongDepth();

  /** The greatest length of such a row. */
  default int widestTile() {
    return Integer.MAX_VALUE;
  }

  /** What fills a tile from one matrix and line on, at the depth that it is given. */
  IntConsumer loader(SharedTile<Object> tile, int batch, int line);
}
