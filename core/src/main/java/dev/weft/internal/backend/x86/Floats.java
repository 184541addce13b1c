package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Words;

/** Java's floating-point arithmetic on one register, for its first lane or for all. */
final class Floats {
  static final int XMM = 16;

  /** Rounds to nearest, down or up, and raises no exception. */
  private static final int NEAREST = 8;

  private static final int DOWN = 9;
  private static final int UP = 10;

  private final Code code;
  private final boolean wide;
  private final boolean scalar;
  private final int size;

  Floats(Code code, Type type, boolean scalar) {
    this.code = code;
    this.scalar = scalar;
    wide = type.isWide();
    size = scalar ? XMM : code.isa().vectorBytes();
  }

  /** Whether there are instructions for it. The JVM computes the other functions. */
  static boolean has(Op op) {
    return op.kind() == Op.Kind.FUNCTION
        ? op == Op.SQRT || op == Op.FLOOR || op == Op.CEIL || op == Op.RINT
        : op != Op.REM;
  }

  Register apply(Op op, Register... operands) {
    Register a = operands[0];
    Register b = operands[operands.length - 1];
    long sign = wide ? Long.MIN_VALUE : Integer.MIN_VALUE;
    return switch (op) {
      case ADD -> binary(Opcode.VADD, a, b);
      case SUB -> binary(Opcode.VSUB, a, b);
      case MUL -> binary(Opcode.VMUL, a, b);
      case DIV -> divide(a, b);
      case MIN -> min(a, b);
      case MAX -> max(a, b);
      case NEG -> code.apply(Opcode.VPXOR, size, a, bits(sign));
      case ABS -> code.apply(Opcode.VPAND, size, a, bits(~sign));
      case SQRT -> unary(Opcode.VSQRT, a, 0);
      case RINT -> unary(Opcode.VROUND, a, NEAREST);
      case FLOOR -> unary(Opcode.VROUND, a, DOWN);
      case CEIL -> unary(Opcode.VROUND, a, UP);
      case FMA -> code.pure(insn(Opcode.VFMADD).first(a).second(operands[1]).third(b));
      default -> throw new IllegalArgumentException(op + " has no instruction for floats");
    };
  }

  /** {@code a < b ? a : b}, or else {@code a > b ? a : b}. */
  Register choose(boolean lesser, Register a, Register b) {
    return binary(lesser ? Opcode.VMIN : Opcode.VMAX, a, b);
  }

  /** To the other precision. Floats take half of a register. */
  Register convert(Register value) {
    return unary(Opcode.VCVT, value, 0);
  }

  Register number(double value) {
    return bits(Words.fromDouble(wide ? Type.F64 : Type.F32, value));
  }

  private Register divide(Register a, Register b) {
    double divisor = Math.abs(valueOf(b));
    boolean isPowerOfTwo =
        divisor == Math.scalb(1.0, Math.clamp(Math.getExponent(divisor), -64, 64));
    return isPowerOfTwo
        ? binary(Opcode.VMUL, a, number(1 / valueOf(b)))
        : binary(Opcode.VDIV, a, b);
  }

  /** The instruction gives its second operand if one is NaN, or both are zeros. */
  private Register min(Register a, Register b) {
    if (isOrdinary(a)) return binary(Opcode.VMIN, a, b);
    if (isOrdinary(b)) return binary(Opcode.VMIN, b, a);
    return code.apply(Opcode.VPOR, size, binary(Opcode.VMIN, a, b), binary(Opcode.VMIN, b, a));
  }

  private Register max(Register a, Register b) {
    if (b.isConstant() && !a.isConstant()) return max(b, a);
    Register one = binary(Opcode.VMAX, a, b);
    if (isOrdinary(a)) return one;
    if (a.isConstant() && a.constant() == 0) return binary(Opcode.VADD, one, a);
    // Where the two orders differ only in the sign of a zero, this gives -0 less -0.
    Register difference = code.apply(Opcode.VPXOR, size, one, binary(Opcode.VMAX, b, a));
    return binary(Opcode.VSUB, code.apply(Opcode.VPOR, size, one, difference), difference);
  }

  private boolean isOrdinary(Register value) {
    return Math.abs(valueOf(value)) > 0;
  }

  /** NaN if it is not a constant. */
  private double valueOf(Register value) {
    if (!value.isConstant()) return Double.NaN;
    return Words.toDouble(wide ? Type.F64 : Type.F32, value.constant());
  }

  private Register bits(long bits) {
    return scalar ? code.constants().floating(bits, wide) : code.constants().broadcast(bits, wide);
  }

  private Register binary(Opcode opcode, Register a, Register b) {
    return code.apply(opcode.forFloats(wide, scalar), size, a, b);
  }

  private Register unary(Opcode opcode, Register a, int immediate) {
    return code.pure(insn(opcode).first(scalar ? a : null).second(a).immediate(immediate));
  }

  private Insn insn(Opcode opcode) {
    return new Insn(opcode.forFloats(wide, scalar), size);
  }
}
