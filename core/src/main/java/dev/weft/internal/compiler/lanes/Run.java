package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A load whose lanes usually read a run of neighbouring elements, as when an index is clamped or
 * wrapped at a border. Vector code tests for that, and gathers otherwise.
 *
 * @param position the {@code int} that must count up through the lanes
 * @param toIndex what makes the load's index of it, in order
 */
public record Run(Value position, List<Instruction> toIndex) {
  private static final int MAX_DEPTH = 6;

  public static @Nullable Run of(Instruction load, Divergence divergence) {
    if (load.op() != Op.LOAD
        || load.access().order() != Order.PLAIN
        || !divergence.of(load.operand(0)).isUniform()) return null;
    List<Instruction> toIndex = new ArrayList<>();
    Value value = load.operand(1);
    while (value.type() == Type.I64) {
      if (!(value instanceof Instruction i) || (i.op() != Op.ADD && i.op() != Op.CONVERT))
        return null;
      List<Value> differing =
          i.operands().stream().filter(operand -> !divergence.of(operand).isUniform()).toList();
      if (differing.size() != 1) return null;
      toIndex.addFirst(i);
      value = differing.getFirst();
    }
    return value.type() == Type.I32 && oftenCountsUp(value, divergence, MAX_DEPTH)
        ? new Run(value, toIndex)
        : null;
  }

  /**
   * Whether an index is made of one that counts up through the lanes, in ways that often keep that.
   */
  public static boolean oftenCountsUp(Value index, Divergence divergence) {
    return oftenCountsUp(index, divergence, MAX_DEPTH);
  }

  private static boolean oftenCountsUp(Value value, Divergence divergence, int depth) {
    Spread spread = divergence.of(value);
    if (!spread.isVarying()) return spread.stride() == 1;
    if (!(value instanceof Instruction i)) return divergence.mayCountUp(value);
    return depth > 0
        && switch (i.op()) {
          case ADD, SUB, MIN, MAX, ABS, AND, REM, SELECT, CONVERT ->
              i.operands().stream().anyMatch(from -> oftenCountsUp(from, divergence, depth - 1));
          // A stride that is known only at the launch is mostly one.
          case MUL ->
              !(i.operand(1) instanceof Constant)
                  && divergence.of(i.operand(1)).isUniform()
                  && oftenCountsUp(i.operand(0), divergence, depth - 1);
          default -> false;
        };
  }
}
