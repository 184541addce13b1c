package dev.weft.internal.backend.simd;

import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Words;
import dev.weft.internal.compiler.lanes.LaneState;
import dev.weft.internal.compiler.passes.RangeSchedule;

/**
 * Also spells some operations that the Vector API lacks with those that it has, to the same bits.
 */
final class LaneForms extends LaneState {
  private LaneForms(Kernel kernel, Value lane, int lanes) {
    super(kernel, lane, lanes);
  }

  static Kernel apply(Kernel kernel, Value lane, int lanes) {
    LaneForms forms = new LaneForms(kernel, lane, lanes);
    return kernel.withBody(
        forms.out.region(
            () -> {
              // Ahead of the checks, which need it to start their group again.
              Value _ = RangeSchedule.itemNumber(forms.out, kernel);
              forms.copy(kernel.body());
            }));
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    Op op = old.op();
    if (op == Op.RINT || op == Op.FLOOR || op == Op.CEIL) return rounded(op, operands[0]);
    if (op == Op.ABS && old.type() == Type.I64)
      return out.apply(Op.MAX, operands[0], out.apply(Op.SUB, Listing.ZERO, operands[0]));
    if ((op == Op.DIV || op == Op.REM)
        && operands[1] instanceof Constant(Type type, long divisor)
        && type == Type.I32
        && Long.bitCount(divisor) == 1) return byPowerOfTwo(op, operands[0], (int) divisor);
    return super.instruction(old, operands);
  }

  /** Adding a power of two so large that no fraction fits rounds to even. */
  private Value rounded(Op op, Value x) {
    Type type = x.type();
    Value large = number(type, type == Type.F32 ? 0x1p23 : 0x1p52);
    Value size = out.apply(Op.ABS, x);
    Value whole = out.apply(Op.SUB, out.apply(Op.ADD, size, large), large);
    Value nearest = withSignOf(x, out.apply(Op.SELECT, out.apply(Op.LT, size, large), whole, size));
    if (op == Op.RINT) return nearest;
    Value past = op == Op.FLOOR ? out.apply(Op.LT, x, nearest) : out.apply(Op.LT, nearest, x);
    Value back = out.apply(Op.ADD, nearest, number(type, op == Op.FLOOR ? -1 : 1));
    return withSignOf(x, out.apply(Op.SELECT, past, back, nearest));
  }

  /** Sets the sign bit if {@code x} has it. */
  private Value withSignOf(Value x, Value value) {
    Type bits = x.type().isWide() ? Type.I64 : Type.I32;
    Value signBit = bits == Type.I64 ? Constant.of(Long.MIN_VALUE) : Constant.of(Integer.MIN_VALUE);
    Value sign = out.apply(Op.AND, out.emit(Op.BITCAST, bits, x), signBit);
    return out.emit(
        Op.BITCAST, x.type(), out.apply(Op.OR, out.emit(Op.BITCAST, bits, value), sign));
  }

  private Value byPowerOfTwo(Op op, Value x, int divisor) {
    Value below = Constant.of(divisor - 1);
    Value bias = out.apply(Op.AND, out.apply(Op.SHR, x, Constant.of(Integer.SIZE - 1)), below);
    Value biased = out.apply(Op.ADD, x, bias);
    return op == Op.DIV
        ? out.apply(Op.SHR, biased, Constant.of(Integer.numberOfTrailingZeros(divisor)))
        : out.apply(Op.SUB, out.apply(Op.AND, biased, below), bias);
  }

  private static Value number(Type type, double value) {
    return new Constant(type, Words.fromDouble(type, value));
  }
}
