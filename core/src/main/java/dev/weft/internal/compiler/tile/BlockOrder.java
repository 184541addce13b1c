package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Value;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a pipelined kernel takes the grid's blocks. Two that load the same tiles run
 * as a cluster, and get each in one copy. Where rows of blocks have one factor in common and
 * columns another, they go down bands of rows, so that those running at once use little of the
 * cache.
 *
 * @param rowLength the blocks in a row, or null if bands gain nothing
 * @param pair the neighbours that form a cluster, or null if none do
 */
record BlockOrder(@Nullable Value rowLength, @Nullable Neighbours pair) {
  private static final int BAND_ROWS = 16;
  private static final Value ONE = Neighbours.ONE;

  static BlockOrder of(TeamPlan plan, boolean clusters) {
    Neighbours beside = new Neighbours(plan, ONE);
    Neighbours best = beside.keepInStep() && beside.commonBytes() > 0 ? beside : null;
    List<Value> divisors = Neighbours.divisors(plan);
    Neighbours below = divisors.isEmpty() ? null : new Neighbours(plan, divisors.getLast());
    if (below != null && beside.common().containsAll(below.common())) below = null;
    if (below != null
        && below.keepInStep()
        && (best == null || below.commonBytes() > best.commonBytes())) best = below;
    // A pair side by side must not straddle two rows.
    if (below != null && beside.equals(best))
      beside.conditions.add(new Neighbours.Condition(below.stride, ONE));
    return new BlockOrder(below == null ? null : below.stride, clusters ? best : null);
  }

  /** The tiles that a cluster loads once. */
  Set<Operand> shared() {
    return pair == null ? Set.of() : pair.common();
  }

  /** Whether the launch lets the blocks of a cluster work as a pair. If not, each works alone. */
  Value isPaired(Builder out, Value count) {
    if (pair == null) return Constant.FALSE;
    Value all = divides(out, invariant(out, pair.stride), 2, count);
    for (Neighbours.Condition condition : pair.conditions)
      all =
          out.apply(
              Op.AND,
              all,
              divides(
                  out, invariant(out, condition.step()), 2, invariant(out, condition.divisor())));
    return all;
  }

  /** The block to take in the place of this one. */
  Value block(Builder out, Value index, Value count, Value paired) {
    if (rowLength == null) return index;
    Value given = invariant(out, rowLength);
    Value length = out.apply(Op.SELECT, divides(out, given, 1, count), given, count);
    // Go through cells of one block or two, and then take this block's half of the cell.
    Value both = out.toInt(paired);
    boolean upright = pair != null && !pair.stride.equals(ONE);
    Value tall = upright ? both : Constant.of(0);
    Value wide = upright ? Constant.of(0) : both;
    Value halved = out.apply(Op.OR, tall, wide);
    Value cell = out.apply(Op.USHR, index, halved);
    Value across = out.apply(Op.USHR, length, wide);
    Value down = out.apply(Op.USHR, out.apply(Op.DIVIDE_UNSIGNED, count, length), tall);
    Value band = out.apply(Op.MIN, out.apply(Op.USHR, Constant.of(BAND_ROWS), tall), down);
    Value bandCells = out.apply(Op.MUL, band, across);
    Value top = out.apply(Op.MUL, out.apply(Op.DIVIDE_UNSIGNED, cell, bandCells), band);
    Value within = out.apply(Op.REMAINDER_UNSIGNED, cell, bandCells);
    Value height = out.apply(Op.MIN, band, out.apply(Op.SUB, down, top));
    Value row = out.apply(Op.ADD, top, out.apply(Op.REMAINDER_UNSIGNED, within, height));
    Value column = out.apply(Op.DIVIDE_UNSIGNED, within, height);
    return out.apply(
        Op.ADD,
        out.apply(Op.MUL, half(out, row, index, tall), length),
        half(out, column, index, wide));
  }

  private static Value half(Builder out, Value cell, Value index, Value halved) {
    return out.apply(Op.ADD, out.apply(Op.SHL, cell, halved), out.apply(Op.AND, index, halved));
  }

  /** Whether both are positive, and the step divides the total so many times over. */
  private static Value divides(Builder out, Value step, int times, Value total) {
    Value zero = Constant.of(0);
    Value divisor = out.apply(Op.MUL, out.apply(Op.MAX, step, ONE), Constant.of(times));
    return out.apply(
        Op.AND,
        out.apply(Op.LT, zero, out.apply(Op.MIN, step, total)),
        out.apply(Op.EQ, out.apply(Op.REMAINDER_UNSIGNED, total, divisor), zero));
  }

  private static Value invariant(Builder out, Value value) {
    return Slices.recompute(out, value, Map.of(), _ -> true);
  }
}
