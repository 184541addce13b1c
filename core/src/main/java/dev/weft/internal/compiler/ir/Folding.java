package dev.weft.internal.compiler.ir;

import org.jspecify.annotations.Nullable;

/** Constant folding, and the identities that hold bit for bit. */
final class Folding {
  private Folding() {}

  /** A simpler value that equals the operation's, or null. */
  static @Nullable Value fold(Builder out, Op op, Type type, Value[] operands) {
    Value a = operands[0];
    Value b = operands[Math.min(1, operands.length - 1)];
    Value c = operands[operands.length - 1];
    if (a instanceof Constant x && b instanceof Constant y && c instanceof Constant z) {
      // A division by zero sits behind a check that has already left.
      if (op.divides() && !type.isFloating() && y.bits() == 0) return y;
      return new Constant(type, Arithmetic.apply(op, a.type(), type, x.bits(), y.bits(), z.bits()));
    }
    return switch (op) {
      case SELECT ->
          a instanceof Constant known ? (known.bits() != 0 ? b : c) : b.equals(c) ? b : null;
      // Java gives exactly this too.
      case POW ->
          b instanceof Constant known && known.asDouble() == 2 ? out.apply(Op.MUL, a, a) : null;
      case NOT -> negation(out, a);
      case CONVERT -> conversion(out, type, a);
      case BITCAST ->
          a instanceof Instruction inner && inner.op() == Op.BITCAST ? inner.operand(0) : null;
      case EQ, NE, LT, LE, LT_UNSIGNED -> a.type().isFloating() ? null : comparison(out, op, a, b);
      case AND, SHR, USHR -> {
        Value plain = identity(op, a, b);
        yield plain != null || type == Type.BOOL ? plain : withinRun(out, op, a, b);
      }
      default -> type.isFloating() ? null : identity(op, a, b);
    };
  }

  /**
   * For an index that is a multiple of a power of two plus a small constant, as those of a thread's
   * neighbouring elements are. Their low bits are known, and they share their high ones.
   */
  private static @Nullable Value withinRun(Builder out, Op op, Value index, Value operand) {
    if (!(operand instanceof Constant known)) return null;
    Value start = index;
    long offset = 0;
    Instruction sum = Instruction.match(index, Op.ADD);
    if (sum != null && sum.operand(1) instanceof Constant added) {
      start = sum.operand(0);
      offset = added.bits();
    }
    long run = 1L << Math.min(zeroBits(start, 3), Integer.SIZE - 2);
    if (offset < 0 || offset >= run) return null;
    if (op == Op.AND)
      return known.bits() >= 0 && known.bits() < run
          ? new Constant(index.type(), offset & known.bits())
          : null;
    boolean dropsOffset =
        known.bits() > 0 && known.bits() < Integer.SIZE && offset >> known.bits() == 0;
    return offset > 0 && dropsOffset ? out.apply(op, start, operand) : null;
  }

  /** How many of an integer's low bits are sure to be zero. */
  private static int zeroBits(Value value, int depth) {
    if (value instanceof Constant known) return Long.numberOfTrailingZeros(known.bits());
    if (depth == 0 || !(value instanceof Instruction made)) return 0;
    return switch (made.op()) {
      case MUL -> zeroBits(made.operand(0), depth - 1) + zeroBits(made.operand(1), depth - 1);
      case AND ->
          Math.max(zeroBits(made.operand(0), depth - 1), zeroBits(made.operand(1), depth - 1));
      case ADD ->
          Math.min(zeroBits(made.operand(0), depth - 1), zeroBits(made.operand(1), depth - 1));
      default -> 0;
    };
  }

  private static @Nullable Value identity(Op op, Value a, Value b) {
    return switch (op) {
      case ADD, OR, XOR -> is(b, 0) ? a : is(a, 0) ? b : null;
      case SUB, SHL, SHR, USHR -> is(b, 0) ? a : null;
      case MUL -> is(b, 1) || is(a, 0) ? a : is(a, 1) || is(b, 0) ? b : null;
      case DIV -> is(b, 1) ? a : null;
      case AND -> {
        int all = a.type() == Type.BOOL ? 1 : -1;
        yield is(b, all) || is(a, 0) ? a : is(a, all) || is(b, 0) ? b : null;
      }
      default -> null;
    };
  }

  private static @Nullable Value negation(Builder out, Value condition) {
    if (!(condition instanceof Instruction inner)) return null;
    return switch (inner.op()) {
      case NOT -> inner.operand(0);
      case EQ -> out.apply(Op.NE, inner.operand(0), inner.operand(1));
      case NE -> out.apply(Op.EQ, inner.operand(0), inner.operand(1));
      default -> null;
    };
  }

  private static @Nullable Value conversion(Builder out, Type type, Value value) {
    if (value.type() == type) return value;
    Instruction inner = Instruction.match(value, Op.CONVERT);
    if (inner == null) return null;
    Type origin = inner.operand(0).type();
    boolean exact =
        (origin == Type.I32 && inner.type() == Type.I64)
            || (origin == Type.F32 && inner.type() == Type.F64);
    return exact ? out.convert(type, inner.operand(0)) : null;
  }

  private static @Nullable Value comparison(Builder out, Op op, Value a, Value b) {
    if (a.equals(b)) return op == Op.EQ || op == Op.LE ? Constant.TRUE : Constant.FALSE;
    Value narrowA = asInt(a);
    Value narrowB = asInt(b);
    // Sign extension keeps both the signed and the unsigned order.
    if (narrowA != null && narrowB != null) return out.apply(op, narrowA, narrowB);
    Instruction select = Instruction.match(a, Op.SELECT);
    if (select != null
        && b instanceof Constant
        && select.operand(1) instanceof Constant
        && select.operand(2) instanceof Constant) {
      Value ifTrue = out.apply(op, select.operand(1), b);
      if (ifTrue.equals(out.apply(op, select.operand(2), b))) return ifTrue;
      return is(ifTrue, 1) ? select.operand(0) : out.not(select.operand(0));
    }
    return null;
  }

  /** The {@code int} that a {@code long} is known to equal. */
  private static @Nullable Value asInt(Value value) {
    if (value.type() != Type.I64) return null;
    if (value instanceof Constant known)
      return known.bits() == (int) known.bits() ? Constant.of((int) known.bits()) : null;
    Instruction widening = Instruction.match(value, Op.CONVERT);
    return widening != null && widening.operand(0).type() == Type.I32 ? widening.operand(0) : null;
  }

  private static boolean is(Value value, long bits) {
    return value instanceof Constant known && known.bits() == bits;
  }
}
