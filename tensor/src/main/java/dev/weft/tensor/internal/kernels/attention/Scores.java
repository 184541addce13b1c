package dev.weft.tensor.internal.kernels.attention;

import dev.weft.Const;
import dev.weft.FastMath;
import dev.weft.RegisterTile;
import dev.weft.Tile;
import dev.weft.Unchecked;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of an attention, and which keys each query sees.
 *
 * @param heads of the queries
 * @param group how many of them share a head of the keys
 * @param scale which is positive
 * @param stacked whether the queries of a group's heads are the rows of one matrix
 */
@FastMath
@Unchecked
public record Scores(
    int batches,
    int heads,
    int group,
    int queries,
    int keys,
    float scale,
    Const<Boolean> causal,
    Const<Boolean> stacked,
    @Nullable Mask mask) {
  static final float LOG2_E = 1.442695f;
  private static final float HIDDEN = Float.NEGATIVE_INFINITY;

  /** The heads in one matrix of queries. */
  int stack() {
    return stacked.get() ? group : 1;
  }

  int rows() {
    return stack() * queries;
  }

  /**
   * What the difference of two masked scores is multiplied by, for a power of two. A difference
   * that is taken first is exactly zero for the greatest score, however great that is.
   */
  float factor() {
    return mask != null && mask.adds() ? LOG2_E : scale * LOG2_E;
  }

  /** How many keys a query sees, if no mask hides any. It can be negative. */
  int reach(int query) {
    return causal.get() ? Math.min(keys, query + 1 + keys - queries) : keys;
  }

  /** The first query that sees a key. */
  int firstQuery(int key) {
    return causal.get() ? Math.max(0, key + queries - keys) : 0;
  }

  /**
   * Masks a tile of products. Hidden keys get negative infinity.
   *
   * @param head the first of the matrix's
   * @param byKeys whether the tile's rows are keys and its columns queries
   */
  void mask(RegisterTile<Float> tile, boolean byKeys, int batch, int head, int row, int key) {
    int width = byKeys ? tile.rows() : tile.columns();
    Mask entries = mask;
    if (entries != null) {
      IntToLongFunction start =
          i -> {
            int own = Math.min(row + i, rows() - 1);
            return entries.row(batch, head + (stacked.get() ? own / queries : 0), queryOf(own));
          };
      if (!entries.adds())
        update(
            tile,
            byKeys,
            (i, j, score) -> entries.shows(start.applyAsLong(i), key, j) ? score : HIDDEN);
      else if (key + width <= keys)
        update(
            tile,
            byKeys,
            (i, j, score) -> score * scale + entries.bias(start.applyAsLong(i) + key + j));
      else
        update(
            tile,
            byKeys,
            (i, j, score) ->
                score * scale + entries.bias(start.applyAsLong(i) + Math.min(key + j, keys - 1)));
    }
    if (key + width > reach(stacked.get() ? 0 : row))
      update(tile, byKeys, (i, j, score) -> j < reach(queryOf(row + i)) - key ? score : HIDDEN);
  }

  private int queryOf(int row) {
    return stacked.get() ? row % queries : row;
  }

  private static void update(RegisterTile<Float> tile, boolean byKeys, Tile.Update<Float> update) {
    tile.update(byKeys ? (j, i, score) -> update.apply(i, j, score) : update);
  }
}
