package dev.weft.internal.backend.x86;

import static dev.weft.internal.backend.x86.Floats.XMM;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Arithmetic;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;

/** Java's arithmetic on single values. The upper half of an {@code int}'s register is undefined. */
final class Scalars {
  private final Code code;

  Scalars(Code code) {
    this.code = code;
  }

  static int size(Type type) {
    return type.isWide() ? Long.BYTES : Integer.BYTES;
  }

  static Register.Bank bank(Type type) {
    return type.isFloating() ? Register.Bank.VECTOR : Register.Bank.GENERAL;
  }

  Register constant(long value) {
    return code.constants().integer(value);
  }

  Register constant(Constant known) {
    return known.type().isFloating()
        ? code.constants().floating(known.bits(), known.type().isWide())
        : constant(known.bits());
  }

  Register load(Element element, Address address) {
    return load(element, address, false);
  }

  /** A pinned load is kept even if its value is not used. */
  Register load(Element element, Address address, boolean pinned) {
    Opcode opcode =
        switch (element) {
          case I8 -> Opcode.MOVSX_BYTE;
          case I16 -> Opcode.MOVSX_WORD;
          case U16 -> Opcode.MOVZX_WORD;
          case I32, I64 -> Opcode.MOV;
          case F32 -> Opcode.VMOVSS;
          case F64 -> Opcode.VMOVSD;
        };
    return code.compute(new Insn(pinned ? opcode.pinned() : opcode, size(element)).at(address));
  }

  void store(Element element, Address address, Register value) {
    Opcode opcode =
        switch (element) {
          case I8 -> Opcode.STORE_BYTE;
          case I16, U16 -> Opcode.STORE_WORD;
          case I32, I64 -> Opcode.STORE;
          case F32 -> Opcode.VMOVSS_STORE;
          case F64 -> Opcode.VMOVSD_STORE;
        };
    code.perform(new Insn(opcode, size(element)).first(value).at(address));
  }

  private static int size(Element element) {
    return element.type().isFloating() ? XMM : size(element.type());
  }

  /** An operation that is not a comparison, on operands whose first is of type {@code from}. */
  Register apply(Op op, Type from, Type to, Register... operands) {
    Register a = operands[0];
    return switch (op) {
      case CONVERT -> convert(from, to, a);
      case BITCAST -> bitcast(from, to, a);
      case FLOAT16_TO_FLOAT -> code.apply(Opcode.VCVTPH2PS, XMM, bitcast(Type.I32, Type.F32, a));
      case FLOAT_TO_FLOAT16 -> {
        Register half = bitcast(Type.F32, Type.I32, code.apply(Opcode.VCVTPS2PH, XMM, a));
        yield code.apply(Opcode.MOVSX_WORD, Integer.BYTES, half);
      }
      default ->
          from.isFloating()
              ? new Floats(code, from, true).apply(op, operands)
              : integer(op, from, a, operands[operands.length - 1]);
    };
  }

  Register integer(Op op, Type type, Register a, long b) {
    return integer(op, type, a, constant(b));
  }

  /** A unary operation ignores {@code b}. */
  Register integer(Op op, Type type, Register a, Register b) {
    int size = size(type);
    if (a.isConstant() && b.isConstant() && !op.divides())
      return constant(Arithmetic.apply(op, type, type, a.constant(), b.constant(), 0));
    return switch (op) {
      case ADD -> is(a, 0) ? b : is(b, 0) ? a : code.apply(Opcode.ADD, size, a, b);
      case SUB -> is(b, 0) ? a : code.apply(Opcode.SUB, size, a, b);
      case AND -> code.apply(Opcode.AND, size, a, b);
      case OR -> code.apply(Opcode.OR, size, a, b);
      case XOR -> code.apply(Opcode.XOR, size, a, b);
      case MUL -> a.isConstant() ? multiply(type, b, a) : multiply(type, a, b);
      case NEG -> code.apply(Opcode.NEG, size, a);
      case SHL -> shift(Opcode.SHL, Opcode.SHLX, size, a, b);
      case SHR -> shift(Opcode.SAR, Opcode.SARX, size, a, b);
      case USHR -> shift(Opcode.SHR, Opcode.SHRX, size, a, b);
      case MIN -> code.choose(compare(Op.LT, type, a, b), a, b);
      case MAX -> code.choose(compare(Op.LT, type, a, b), b, a);
      case ABS -> integer(Op.MAX, type, a, integer(Op.NEG, type, a, a));
      case DIV, REM -> divide(op, type, a, b);
      case DIVIDE_UNSIGNED, REMAINDER_UNSIGNED -> {
        if (isPowerOfTwo(b))
          yield op == Op.DIVIDE_UNSIGNED
              ? integer(Op.USHR, type, a, Long.numberOfTrailingZeros(b.constant()))
              : integer(Op.AND, type, a, b.constant() - 1);
        Register divisor = code.choose(compare(Op.EQ, type, b, constant(0)), constant(1), b);
        yield doubleWidth(Opcode.DIV, size, a, divisor, op == Op.REMAINDER_UNSIGNED);
      }
      case MULTIPLY_HIGH -> doubleWidth(Opcode.IMUL_WIDE, size, a, b, true);
      case UNSIGNED_MULTIPLY_HIGH -> doubleWidth(Opcode.MUL_WIDE, size, a, b, true);
      case BIT_COUNT -> code.apply(Opcode.POPCNT, size, a);
      case NUMBER_OF_LEADING_ZEROS -> code.apply(Opcode.LZCNT, size, a);
      case NUMBER_OF_TRAILING_ZEROS -> code.apply(Opcode.TZCNT, size, a);
      case REVERSE -> reverse(type, a);
      default -> throw new IllegalArgumentException(op + " has no instruction for integers");
    };
  }

  Condition compare(Op op, Type type, Register a, Register b) {
    if (type.isFloating()) {
      Opcode comparison = type.isWide() ? Opcode.VUCOMISD : Opcode.VUCOMISS;
      // A NaN sets the flags of both "below" and "equal".
      if (op == Op.LT) return new Condition(comparison, XMM, b, a, Condition.ABOVE);
      if (op == Op.LE) return new Condition(comparison, XMM, b, a, Condition.ABOVE_OR_EQUAL);
      Condition unordered = new Condition(comparison, XMM, a, b, Condition.UNORDERED);
      if (a == b) return op == Op.NE ? unordered : unordered.negated();
      Register differs = code.set(new Condition(comparison, XMM, a, b, Condition.NOT_EQUAL));
      Condition equal = Condition.isZero(integer(Op.OR, Type.I32, differs, code.set(unordered)));
      return op == Op.EQ ? equal : equal.negated();
    }
    boolean swaps = a.isImmediate();
    int test =
        switch (op) {
          case EQ -> Condition.EQUAL;
          case NE -> Condition.NOT_EQUAL;
          case LT -> swaps ? Condition.GREATER : Condition.LESS;
          case LE -> swaps ? Condition.LESS ^ 1 : Condition.LESS_OR_EQUAL;
          case LT_UNSIGNED -> swaps ? Condition.ABOVE : Condition.BELOW;
          default -> throw new IllegalArgumentException(op + " is not a comparison");
        };
    return new Condition(Opcode.CMP, size(type), swaps ? b : a, swaps ? a : b, test);
  }

  Register convert(Type from, Type to, Register value) {
    if (from == to) return value;
    if (from.isFloating())
      return to.isFloating()
          ? new Floats(code, from, true).convert(value)
          : toInteger(from, to, value);
    if (to.isFloating()) {
      Opcode opcode = to.isWide() ? Opcode.VCVTSI2SD : Opcode.VCVTSI2SS;
      return code.apply(opcode.wide(from.isWide()), XMM, constant(Constant.zero(to)), value);
    }
    if (value.isConstant()) {
      int low = (int) value.constant();
      return constant(low);
    }
    return to.isWide() ? code.apply(Opcode.MOVSXD, Long.BYTES, value) : value;
  }

  /** An {@code int} as a {@code long} that is not negative. */
  Register unsigned(Register value) {
    return code.apply(Opcode.MOV, Integer.BYTES, value);
  }

  Register bitcast(Type from, Type to, Register value) {
    if (from.isFloating() == to.isFloating()) return value;
    Opcode move = to.isFloating() ? Opcode.VMOVD_FROM_GENERAL : Opcode.VMOVD_TO_GENERAL;
    return code.apply(move.wide(to.isWide()), XMM, value);
  }

  /** The instruction gives the least integer for a NaN, and for all that is out of range. */
  private Register toInteger(Type from, Type to, Register value) {
    Opcode opcode = from.isWide() ? Opcode.VCVTTSD2SI : Opcode.VCVTTSS2SI;
    Register truncated = code.apply(opcode.wide(to.isWide()), XMM, value);
    Register limit = new Floats(code, from, true).number(to.isWide() ? 0x1p63 : 0x1p31);
    Register greatest = constant(to.isWide() ? Long.MAX_VALUE : Integer.MAX_VALUE);
    Register clamped = code.choose(compare(Op.LE, from, limit, value), greatest, truncated);
    return code.choose(compare(Op.NE, from, value, value), constant(0), clamped);
  }

  private Register multiply(Type type, Register a, Register b) {
    return isPowerOfTwo(b)
        ? integer(Op.SHL, type, a, Long.numberOfTrailingZeros(b.constant()))
        : code.apply(Opcode.IMUL, size(type), a, b);
  }

  private Register shift(Opcode byConstant, Opcode byRegister, int size, Register a, Register by) {
    if (!by.isConstant()) return code.apply(byRegister, size, by, a);
    int distance = (int) by.constant() & (Byte.SIZE * size - 1);
    return distance == 0 ? a : code.pure(new Insn(byConstant, size).first(a).immediate(distance));
  }

  private Register divide(Op op, Type type, Register a, Register b) {
    if (isPowerOfTwo(b) || (b.isConstant() && b.constant() > 0 && !type.isWide())) {
      Register quotient = divideByConstant(type, a, b.constant());
      return op == Op.DIV ? quotient : integer(Op.SUB, type, a, multiply(type, quotient, b));
    }
    // The instruction traps on 0, which only unchecked code brings here, and can on -1.
    Condition traps = compare(Op.LT_UNSIGNED, type, integer(Op.ADD, type, b, 1), constant(2));
    Register divisor = code.choose(traps, constant(1), b);
    Register result = doubleWidth(Opcode.IDIV, size(type), a, divisor, op == Op.REM);
    return op == Op.REM ? result : code.choose(traps, integer(Op.NEG, type, a, a), result);
  }

  private Register divideByConstant(Type type, Register a, long divisor) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(divisor - 1);
    Register sign = integer(Op.SHR, type, a, -1);
    if (Long.bitCount(divisor) == 1) {
      Register biased = integer(Op.ADD, type, a, integer(Op.AND, type, sign, divisor - 1));
      return integer(Op.SHR, type, biased, bits);
    }
    int scale = Integer.SIZE - 1 + bits;
    Register product =
        integer(Op.MUL, Type.I64, convert(type, Type.I64, a), (1L << scale) / divisor + 1);
    return integer(Op.SUB, type, integer(Op.SHR, Type.I64, product, scale), sign);
  }

  private Register doubleWidth(Opcode opcode, int size, Register a, Register b, boolean upper) {
    return code.pure(new Insn(opcode, size).first(a).second(b).immediate(upper ? 1 : 0));
  }

  /** Swaps the halves, then the quarters within them, and so on. */
  private Register reverse(Type type, Register value) {
    for (int run = Byte.SIZE * size(type) / 2; run > 0; run /= 2) {
      long lower = Long.divideUnsigned(-1, (1L << run) + 1);
      Register mask = constant(type.isWide() ? lower : (int) lower);
      Register up = integer(Op.SHL, type, integer(Op.AND, type, value, mask), run);
      Register down = integer(Op.AND, type, integer(Op.USHR, type, value, run), mask);
      value = integer(Op.OR, type, up, down);
    }
    return value;
  }

  static boolean isPowerOfTwo(Register value) {
    return value.isConstant() && value.constant() > 0 && Long.bitCount(value.constant()) == 1;
  }

  private static boolean is(Register value, long constant) {
    return value.isConstant() && value.constant() == constant;
  }
}
