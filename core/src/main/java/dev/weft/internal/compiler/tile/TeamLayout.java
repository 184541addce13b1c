package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * How teams of four waves share a tile of sums. Each has a part of whole slabs, and a wave has 16
 * rows of each slab.
 *
 * @param slabs down one part
 * @param across the parts side by side
 */
record TeamLayout(int slabs, int partColumns, int across) {
  static final int WAVE_SIZE = 32;
  static final int WAVES = 4;
  static final int THREADS = WAVES * WAVE_SIZE;
  static final int WAVE_ROWS = 16;
  static final int SLAB_ROWS = WAVES * WAVE_ROWS;
  private static final int MAX_COLUMNS = 256;

  /**
   * Wide parts read shared memory the least, so teams go below each other if they can. Null if none
   * fits.
   */
  static @Nullable TeamLayout of(int rows, int columns, int threads) {
    int teams = threads / THREADS;
    for (int down = threads % THREADS == 0 ? teams : 0; down > 0; down--) {
      int across = teams / down;
      if (teams % down == 0
          && rows % (SLAB_ROWS * down) == 0
          && columns % (WAVE_ROWS * across) == 0
          && columns / across <= MAX_COLUMNS)
        return new TeamLayout(rows / down / SLAB_ROWS, columns / across, across);
    }
    return null;
  }

  Value firstRow(Builder out, Value team) {
    return out.apply(
        Op.MUL,
        out.apply(Op.DIVIDE_UNSIGNED, team, Constant.of(across)),
        Constant.of(slabs * SLAB_ROWS));
  }

  Value firstColumn(Builder out, Value team) {
    return out.apply(
        Op.MUL,
        out.apply(Op.REMAINDER_UNSIGNED, team, Constant.of(across)),
        Constant.of(partColumns));
  }
}
