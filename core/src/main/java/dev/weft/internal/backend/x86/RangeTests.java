package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.lanes.Spread;
import java.util.ArrayList;
import java.util.List;

/**
 * Shows with scalars that no lane takes a branch, where that compares a strided value with a limit,
 * as a bounds check or a loop does. The lane with the greatest value then decides.
 */
final class RangeTests {
  private final Context context;
  private final Operands operands;
  private final Scalars scalars;
  private final Code code;
  private final int lanes;

  RangeTests(Context context) {
    this.context = context;
    operands = context.operands;
    scalars = context.scalars;
    code = context.code;
    lanes = context.vectors.lanes;
  }

  /**
   * If all of these hold, the condition is false in every lane. There are none if it cannot tell.
   */
  List<Condition> excluding(Value condition) {
    if (!(condition instanceof Instruction test)) return List.of();
    if (test.op() == Op.LT || test.op() == Op.LE)
      return allBelow(Op.LT, test.operand(1), test.operand(0));
    if (test.op() != Op.NOT || !(test.operand(0) instanceof Instruction holds)) return List.of();
    return switch (holds.op()) {
      case LT, LE -> allBelow(Op.LT, holds.operand(0), holds.operand(1));
      case LT_UNSIGNED -> allBelow(Op.LT_UNSIGNED, holds.operand(0), holds.operand(1));
      default -> List.of();
    };
  }

  /** The lanes in which a condition holds. Where a counter passes its limit, scalars can tell. */
  Register bits(Value condition) {
    Instruction not = Instruction.match(condition, Op.NOT);
    Instruction test = not == null ? null : Instruction.match(not.operand(0), Op.LT);
    if (test == null
        || operands.spread(test.operand(0)).stride() != 1
        || !context.divergence.followsStride(test.operand(0))
        || !operands.spread(test.operand(1)).isUniform()) return operands.bits(condition);
    Type type = test.operand(0).type();
    Register first = operands.scalar(test.operand(0));
    Register limit = operands.scalar(test.operand(1));
    long greatest = (type.isWide() ? Long.MAX_VALUE : Integer.MAX_VALUE) - lanes;
    if (first.isConstant() && first.constant() <= greatest) return past(type, first, limit);
    return context
        .usually(
            scalars.compare(Op.LE, type, first, scalars.constant(greatest)),
            () -> new Register[] {past(type, first, limit)},
            () -> new Register[] {operands.bits(condition)})[0];
  }

  private Register past(Type type, Register first, Register limit) {
    Register left =
        scalars.integer(Op.SUB, type, scalars.integer(Op.MAX, type, limit, first), first);
    Register all = scalars.constant(lanes);
    Register below = code.choose(scalars.compare(Op.LT_UNSIGNED, type, left, all), left, all);
    Register beyond = scalars.integer(Op.SHL, Type.I64, scalars.constant(-1), below);
    return scalars.integer(Op.AND, Type.I32, beyond, context.active.all);
  }

  private List<Condition> allBelow(Op less, Value value, Value limit) {
    Spread spread = operands.spread(value);
    List<Condition> all = new ArrayList<>();
    if (!spread.isStrided()
        || !operands.spread(limit).isUniform()
        || (spread.stride() < 0 && less == Op.LT)) return all;
    Type type = value.type();
    long span = Math.abs(spread.stride()) * (lanes - 1);
    Register first = operands.scalar(value);
    Register least = spread.stride() > 0 ? first : scalars.integer(Op.SUB, type, first, span);
    Register bound = operands.scalar(limit);
    if (type.isWide()) requireNoOverflow(value, all);
    if (least.isConstant() && least.constant() >> 30 == 0) {
      all.add(scalars.compare(less, type, scalars.constant(least.constant() + span), bound));
      return all;
    }
    // The limit less the span, but not past the type's least value.
    long lowest = less == Op.LT_UNSIGNED ? 0 : type.isWide() ? Long.MIN_VALUE : Integer.MIN_VALUE;
    Register floor = scalars.constant(lowest + span);
    Register raised = code.choose(scalars.compare(less, type, bound, floor), floor, bound);
    all.add(scalars.compare(less, type, least, scalars.integer(Op.SUB, type, raised, span)));
    return all;
  }

  /** A {@code long} has its stride only if no {@code int} in it overflows between the lanes. */
  private void requireNoOverflow(Value value, List<Condition> all) {
    Spread spread = operands.spread(value);
    if (spread.exact()) return;
    if (value.type().isWide()) {
      for (Value operand : ((Instruction) value).operands()) requireNoOverflow(operand, all);
      return;
    }
    long span = spread.stride() * (lanes - 1);
    Register first = operands.scalar(value);
    all.add(
        span > 0
            ? scalars.compare(Op.LE, Type.I32, first, scalars.constant(Integer.MAX_VALUE - span))
            : scalars.compare(Op.LE, Type.I32, scalars.constant(Integer.MIN_VALUE - span), first));
  }
}
