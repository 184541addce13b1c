package dev.weft;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.lang.Transparent;

/**
 * The part of a matrix that a tile moves to or from. Runs of 16 bytes move as one where the matrix
 * allows it.
 *
 * @param rows the matrix's row for each of the tile's
 * @param isBox whether those follow each other
 */
@Transparent
record TileWindow<S>(DeviceArray<S> matrix, Tile.RowIndex rows, long column, boolean isBox) {
  /** Rows that follow each other, as the compiler is told of them. */
  @Transparent
  record Box(
      Memory matrix,
      long row,
      long column,
      long rows,
      long columns,
      long rowStride,
      long columnStride) {
    static Box of(DeviceArray<?> matrix, long row, long column) {
      checkMatrix(matrix);
      return new Box(
          matrix.memory,
          row,
          column,
          matrix.extent(0),
          matrix.extent(1),
          matrix.stride(0),
          matrix.stride(1));
    }
  }

  TileWindow {
    checkMatrix(matrix);
  }

  static <S> TileWindow<S> at(DeviceArray<S> matrix, long row, long column) {
    return new TileWindow<>(matrix, i -> row + i, column, true);
  }

  /**
   * Each thread reads its own elements.
   *
   * @param isZero whether the value for outside is
   */
  <T> void read(Tile<T> tile, T outside, boolean isZero) {
    TileLayout layout = tile.layout;
    if (isBox && covers(tile) && hasChunksFor(tile, 0)) {
      // The usual case costs an addition for each run.
      long first = chunkOf(layout, rows.of(layout.row(0)), column + layout.column(0));
      tile.forEachRun(
          slot -> {
            int down = layout.row(slot) - layout.row(0);
            long chunk = first + chunkOf(layout, down, layout.column(slot) - layout.column(0));
            tile.copyChunk(slot, matrix.memory, chunk, true);
          });
    } else if (isZero && hasChunksFor(tile, cut(tile))) {
      tile.forEachRun(
          slot -> {
            long row = rows.of(layout.row(slot));
            long along = column + layout.column(slot);
            tile.copyChunk(slot, matrix.memory, chunkOf(layout, row, along), has(row, along));
          });
    } else if (tile.movesInChunks() && tile instanceof RegisterTile) {
      // A plain loop through memory, which takes no registers from the usual case.
      Memory gathered = Intrinsics.local(tile.type.bytesFor(layout.slots()));
      for (int slot = 0; slot < layout.slots(); slot++) {
        Kernels.unroll(4);
        if (layout.holds(slot)) tile.type.write(gathered, slot, element(tile, slot, outside));
      }
      tile.forEachRun(
          slot -> tile.putChunk(slot, Tile.CHUNK.read(gathered, slot / layout.signature())));
    } else {
      tile.forEachSlot(slot -> tile.put(slot, element(tile, slot, outside)));
    }
  }

  <T> void write(Tile<T> tile) {
    TileLayout layout = tile.layout;
    if (hasChunksFor(tile, cut(tile))) {
      tile.forEachRun(
          slot -> {
            long row = rows.of(layout.row(slot));
            long along = column + layout.column(slot);
            if (has(row, along))
              Tile.CHUNK.write(matrix.memory, chunkOf(layout, row, along), tile.chunkAt(slot));
          });
      return;
    }
    boolean whole = covers(tile);
    tile.forEachSlot(
        slot -> {
          long row = rows.of(layout.row(slot));
          long along = column + layout.column(slot);
          if (whole || has(row, along))
            matrix.type.write(
                matrix.memory,
                offset(row, along),
                Tile.castToWrite(matrix.type, tile.type, tile.at(slot)));
        });
  }

  <T> void add(Tile<T> tile) {
    tile.forEachSlot(
        slot -> {
          long row = rows.of(tile.layout.row(slot));
          long along = column + tile.layout.column(slot);
          if (has(row, along)) add(row, along, Tile.cast(matrix.type, tile.type, tile.at(slot)));
        });
  }

  @Unchecked
  private void add(long row, long along, S value) {
    S _ = matrix.select(0, row).fetchAdd(along, value);
  }

  /** Whether a box lies wholly inside. */
  private boolean covers(Tile<?> tile) {
    return (rows.of(0) | column) >= 0
        && rows.of(0) <= matrix.extent(0) - tile.rows
        && column <= matrix.extent(1) - tile.columns;
  }

  /** The column at which the matrix ends, if that may be inside the tile, or else 0. */
  private long cut(Tile<?> tile) {
    return column > matrix.extent(1) - tile.columns ? matrix.extent(1) : 0;
  }

  /** Then each run of the tile is aligned, and lies wholly inside or outside. */
  private boolean hasChunksFor(Tile<?> tile, long cut) {
    if (!tile.type.equals(matrix.type) || !tile.movesInChunks()) return false;

    return matrix.memory.isAligned(Buffer.ALIGNMENT)
        && matrix.stride(1) == 1
        && ((matrix.stride(0) | column | cut) & (tile.layout.signature() - 1)) == 0;
  }

  private long chunkOf(TileLayout layout, long row, long along) {
    int bits = Integer.numberOfTrailingZeros(layout.signature());
    return row * (matrix.stride(0) >> bits) + (along >> bits);
  }

  private <T> T element(Tile<T> tile, int slot, T outside) {
    long row = rows.of(tile.layout.row(slot));
    long along = column + tile.layout.column(slot);
    return has(row, along)
        ? Tile.castToWrite(
            tile.type, matrix.type, matrix.type.read(matrix.memory, offset(row, along)))
        : outside;
  }

  @SuppressWarnings("ShortCircuitBoolean") // One test is cheaper than four branches.
  private boolean has(long row, long along) {
    return (row | along) >= 0 & row < matrix.extent(0) & along < matrix.extent(1);
  }

  private long offset(long row, long along) {
    return row * matrix.stride(0) + along * matrix.stride(1);
  }

  private static void checkMatrix(DeviceArray<?> matrix) {
    if (matrix.rank() != 2)
      throw new IllegalArgumentException(
          "A tile moves to and from a matrix, not an array of rank " + matrix.rank());
  }
}
