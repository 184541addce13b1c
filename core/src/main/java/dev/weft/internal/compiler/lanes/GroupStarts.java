package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on a thread's number, which is a multiple of the lanes plus its lane. So its high bits
 * are the same in all lanes, and its low bits count up.
 */
public final class GroupStarts {
  private static final int MAX_DEPTH = 8;

  private final Builder out;
  private final Variable lane;
  private final int lanes;

  GroupStarts(Builder out, Variable lane, int lanes) {
    this.out = out;
    this.lane = lane;
    this.lanes = lanes;
  }

  /** Whether an integer is sure to be a multiple of this power of two. */
  public static boolean isMultiple(Value value, int of) {
    return zeroBits(value, MAX_DEPTH) >= Integer.numberOfTrailingZeros(of);
  }

  /** The operation in terms that show how it differs between lanes, or null. */
  @Nullable Value simplify(Op op, Value[] operands) {
    if (operands.length != 2
        || !(operands[1] instanceof Constant known)
        || known.type().isFloating()) return null;
    if (op != Op.AND && op != Op.SHR && op != Op.USHR && !op.divides()) return null;
    Value start = startOf(operands[0], MAX_DEPTH);
    if (start == null) return null;
    long bits = known.bits();
    long low = bits & (lanes - 1);
    if (op == Op.AND) {
      Value high = out.apply(op, start, known);
      if (low == 0) return high;
      return low == lanes - 1 ? plusLane(high) : null;
    }
    if (!op.divides())
      return bits < Integer.SIZE && 1L << bits >= lanes ? out.apply(op, start, known) : null;
    if (bits <= 0 || low != 0 || !isPositive(start, MAX_DEPTH)) return null;
    Value whole = out.apply(op, start, known);
    return op == Op.DIV || op == Op.DIVIDE_UNSIGNED ? whole : plusLane(whole);
  }

  private Value plusLane(Value start) {
    return out.apply(Op.ADD, start, out.convert(start.type(), lane));
  }

  /** The multiple of the lanes that a value is its lane's number above, or null. */
  private @Nullable Value startOf(Value value, int depth) {
    if (value == lane) return Constant.of(0);
    if (depth == 0 || !(value instanceof Instruction i) || i.type().isFloating()) return null;
    if (i.op() == Op.CONVERT) {
      Value inner = startOf(i.operand(0), depth - 1);
      return inner == null ? null : out.convert(i.type(), inner);
    }
    for (int side = 0; side < 2 && i.op() == Op.ADD; side++) {
      Value other = i.operand(1 - side);
      Value inner = isMultiple(other, lanes) ? startOf(i.operand(side), depth - 1) : null;
      if (inner != null) return out.apply(Op.ADD, other, inner);
    }
    return null;
  }

  private static int zeroBits(Value value, int depth) {
    if (value instanceof Constant known) return Long.numberOfTrailingZeros(known.bits());
    if (depth == 0 || !(value instanceof Instruction i) || i.operands().isEmpty()) return 0;
    if (i.operand(0).type().isFloating()) return 0;
    return switch (i.op()) {
      case CONVERT -> zeroBits(i.operand(0), depth - 1);
      case MUL -> zeroBits(i.operand(0), depth - 1) + zeroBits(i.operand(1), depth - 1);
      case AND -> Math.max(zeroBits(i.operand(0), depth - 1), zeroBits(i.operand(1), depth - 1));
      case ADD, REM ->
          Math.min(zeroBits(i.operand(0), depth - 1), zeroBits(i.operand(1), depth - 1));
      default -> 0;
    };
  }

  /** Or zero. A {@code long} that is made of a few {@code int}s cannot overflow. */
  private static boolean isPositive(Value value, int depth) {
    return bitLength(value, depth) < (value.type() == Type.I64 ? Long.SIZE : Integer.SIZE);
  }

  /** How many bits a value that is not negative has at most. Any other has 64. */
  private static int bitLength(Value value, int depth) {
    if (value instanceof Constant known) return Long.SIZE - Long.numberOfLeadingZeros(known.bits());
    if (depth == 0 || !(value instanceof Instruction i)) return Long.SIZE;
    if (i.operands().isEmpty() || i.operand(0).type().isFloating()) return Long.SIZE;
    int bits =
        switch (i.op()) {
          case CONVERT -> bitLength(i.operand(0), depth - 1);
          case AND ->
              Math.min(bitLength(i.operand(0), depth - 1), bitLength(i.operand(1), depth - 1));
          case ADD ->
              Math.max(bitLength(i.operand(0), depth - 1), bitLength(i.operand(1), depth - 1)) + 1;
          case MUL -> bitLength(i.operand(0), depth - 1) + bitLength(i.operand(1), depth - 1);
          default -> Long.SIZE;
        };
    return bits < (i.type() == Type.I64 ? Long.SIZE : Integer.SIZE) ? bits : Long.SIZE;
  }
}
