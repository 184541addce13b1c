package dev.weft.internal.compiler.tile;

import java.util.List;

/**
 * The layout of a tile that is multiplied. For teams, its lines are cut into panels, in which they
 * are {@code width} bytes wide and swizzled. For waves it stays one panel of padded rows, and a
 * bulk copy fills the padding too.
 *
 * @param flipped whether the lines are the tile's columns, as they are in the matrix that it is
 *     loaded from
 * @param loads those that fill it by bulk copies: all of its own, or none
 */
record Operand(
    TileDeclaration tile,
    boolean flipped,
    int elementBytes,
    int width,
    boolean swizzled,
    List<TileSite> loads) {
  private static final int MAX_WIDTH = 128;

  /** A swizzle starts again after so many bytes, so a tile starts at a multiple of them. */
  static final int ALIGNMENT = 1024;

  static Operand padded(TileDeclaration tile, int elementBytes, List<TileSite> loads) {
    return new Operand(tile, false, elementBytes, tile.paddedBytes() / tile.rows(), false, loads);
  }

  /** The widest panels that a run of so many bytes fills. */
  static int widthFor(int bytes) {
    return Math.min(MAX_WIDTH, Integer.lowestOneBit(bytes));
  }

  int lines() {
    return flipped ? tile.columns() : tile.rows();
  }

  int panelBytes() {
    return lines() * width;
  }

  int bytes() {
    return swizzled ? tile.rows() * tile.columns() * elementBytes : panelBytes();
  }

  int stageBytes() {
    return Math.ceilDiv(bytes(), ALIGNMENT) * ALIGNMENT;
  }

  boolean isPipelined() {
    return !loads.isEmpty();
  }

  boolean isLoadedAgain() {
    return loads.size() > 1 || loads.stream().anyMatch(TileSite::repeats);
  }
}
