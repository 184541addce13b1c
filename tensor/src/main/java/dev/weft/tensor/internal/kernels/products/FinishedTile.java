package dev.weft.tensor.internal.kernels.products;

import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.SharedTile;
import dev.weft.Unchecked;

/**
 * A thread's part of a tile of results in shared memory, which it hands to a {@link Writer} piece
 * by piece. All of its runs lie in the same columns, so it places those once.
 */
@Unchecked
final class FinishedTile {
  /** The elements of a piece, which is one run or several. */
  static final int PIECE = 8;

  private final SharedTile<Object> tile;
  private final Writer writer;
  private final int along;
  private final int firstRow;
  private final int rowsApart;
  private final int keptRows;
  private final long position;

  /**
   * @param row of the tile's corner, counted through all matrices
   * @param rows and {@code columns}: what the matrix has from that corner on
   */
  FinishedTile(
      KernelThread t,
      SharedTile<Object> tile,
      Writer writer,
      long row,
      int column,
      int rows,
      int columns) {
    int across = tile.columns() / writer.run();
    this.tile = tile;
    this.writer = writer;
    along = Integer.remainderUnsigned(t.indexInBlock(), across) * writer.run();
    firstRow = Integer.divideUnsigned(t.indexInBlock(), across);
    rowsApart = t.blockSize() / across;
    keptRows = along < columns && writer.keeps(column + along) ? rows : 0;
    position = writer.position(row, column + along);
  }

  void store(int fromPiece, int toPiece) {
    int runs = PIECE / writer.run();
    for (int piece = fromPiece; piece < toPiece; piece++) {
      Kernels.unroll(1);
      int first = firstRow + piece * runs * rowsApart;
      if (first >= keptRows) return;
      for (int run = 0; run < runs; run++) {
        Kernels.unroll();
        // Past the edge the first run is stored again, since branches would put the runs in a row.
        int down = first + run * rowsApart < keptRows ? first + run * rowsApart : first;
        Object[] values = new Object[writer.run()];
        for (int i = 0; i < values.length; i++) {
          Kernels.unroll();
          values[i] = tile.get(down, along + i);
        }
        writer.storeBelow(position, down, values);
      }
    }
  }
}
