package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;

/** Java's arithmetic on an {@code int} or a {@code long} in each lane. */
final class Integers {
  private static final long LOWER_HALF = 0xFFFF_FFFFL;

  private final Vectors vectors;
  private final Masks masks;
  private final Type type;
  private final boolean wide;

  Integers(Vectors vectors, Masks masks, Type type) {
    this.vectors = vectors;
    this.masks = masks;
    this.type = type;
    wide = type.isWide();
  }

  /** Whether it has a form for vectors. {@code last} is its last operand. */
  static boolean has(Op op, Type type, Value last, Isa isa) {
    if (op.divides())
      return !type.isWide()
          || (last instanceof Constant known
              && known.bits() > 0
              && Long.bitCount(known.bits()) == 1);
    return op != Op.REVERSE && (op != Op.NUMBER_OF_LEADING_ZEROS || isa == Isa.AVX512);
  }

  Register[] apply(Op op, Register[] a, long b) {
    return apply(op, a, vectors.constant(b, wide));
  }

  /** All operands and the result are of this type, also a distance or a count of bits. */
  Register[] apply(Op op, Register[] a, Register[] b) {
    return switch (op) {
      case ADD -> vectors.apply(wide ? Opcode.VPADDQ : Opcode.VPADDD, a, b);
      case SUB -> vectors.apply(wide ? Opcode.VPSUBQ : Opcode.VPSUBD, a, b);
      case AND -> vectors.apply(Opcode.VPAND, a, b);
      case OR -> vectors.apply(Opcode.VPOR, a, b);
      case XOR -> vectors.apply(Opcode.VPXOR, a, b);
      case NEG -> apply(Op.SUB, vectors.constant(0, wide), a);
      case ABS -> apply(Op.MAX, a, apply(Op.NEG, a, a));
      case MIN, MAX -> extreme(op, a, b);
      case MUL -> a[0].isConstant() ? multiply(b, a) : multiply(a, b);
      case SHL, SHR, USHR -> shift(op, a, b);
      case DIV, DIVIDE_UNSIGNED -> divide(op == Op.DIV, a, b);
      case REM, REMAINDER_UNSIGNED -> apply(Op.SUB, a, multiply(divide(op == Op.REM, a, b), b));
      case UNSIGNED_MULTIPLY_HIGH -> upperProduct(a, b);
      case MULTIPLY_HIGH -> {
        Register[] forA = apply(Op.AND, apply(Op.SHR, a, -1), b);
        Register[] forB = apply(Op.AND, apply(Op.SHR, b, -1), a);
        yield apply(Op.SUB, upperProduct(a, b), apply(Op.ADD, forA, forB));
      }
      case BIT_COUNT -> bitCount(a);
      case NUMBER_OF_TRAILING_ZEROS ->
          bitCount(vectors.apply(Opcode.VPANDN, a, apply(Op.ADD, a, -1)));
      case NUMBER_OF_LEADING_ZEROS -> vectors.apply(Opcode.VPLZCNTD.wide(wide), a);
      default -> throw new IllegalArgumentException(op + " has no form for vectors");
    };
  }

  private Register[] extreme(Op op, Register[] a, Register[] b) {
    if (!wide || vectors.hasMasks)
      return vectors.apply((op == Op.MIN ? Opcode.VPMINSD : Opcode.VPMAXSD).wide(wide), a, b);
    Register[] less = masks.compare(Op.LT, type, a, b);
    return op == Op.MIN ? masks.select(less, type, a, b) : masks.select(less, type, b, a);
  }

  private Register[] multiply(Register[] a, Register[] b) {
    long factor = constantOf(b);
    if (Long.bitCount(factor) == 1) return apply(Op.SHL, a, Long.numberOfTrailingZeros(factor));
    if (!wide || vectors.hasMasks) return vectors.apply(Opcode.VPMULLD.wide(wide), a, b);
    Register[] across = apply(Op.ADD, ofHalves(upper(a), b), ofHalves(a, upper(b)));
    return apply(Op.ADD, ofHalves(a, b), apply(Op.SHL, across, Integer.SIZE));
  }

  private Register[] upperProduct(Register[] a, Register[] b) {
    Register[] first = apply(Op.ADD, ofHalves(upper(a), b), upper(ofHalves(a, b)));
    Register[] second = apply(Op.ADD, ofHalves(a, upper(b)), apply(Op.AND, first, LOWER_HALF));
    return apply(Op.ADD, apply(Op.ADD, ofHalves(upper(a), upper(b)), upper(first)), upper(second));
  }

  /** The product of the lower halves, without their signs. */
  private Register[] ofHalves(Register[] a, Register[] b) {
    return vectors.apply(Opcode.VPMULUDQ, a, b);
  }

  private Register[] upper(Register[] value) {
    return apply(Op.USHR, value, Integer.SIZE);
  }

  private Register[] shift(Op op, Register[] a, Register[] by) {
    int most = wide ? Long.SIZE - 1 : Integer.SIZE - 1;
    if (op == Op.SHR && wide && !vectors.hasMasks) {
      Register[] sign = shift(Op.USHR, vectors.constant(Long.MIN_VALUE, true), by);
      return apply(Op.SUB, apply(Op.XOR, shift(Op.USHR, a, by), sign), sign);
    }
    if (!isConstant(by)) {
      Opcode opcode =
          op == Op.SHL ? Opcode.VPSLLVD : op == Op.SHR ? Opcode.VPSRAVD : Opcode.VPSRLVD;
      return vectors.apply(opcode.wide(wide), a, apply(Op.AND, by, most));
    }
    int distance = (int) constantOf(by) & most;
    if (distance == 0) return a;
    Opcode opcode =
        switch (op) {
          case SHL -> wide ? Opcode.VPSLLQ : Opcode.VPSLLD;
          case USHR -> wide ? Opcode.VPSRLQ : Opcode.VPSRLD;
          default -> Opcode.VPSRAD.wide(wide);
        };
    Register[] result = new Register[a.length];
    for (int part = 0; part < a.length; part++)
      result[part] =
          vectors.code.pure(new Insn(opcode, vectors.size).second(a[part]).immediate(distance));
    return result;
  }

  /** A quotient of doubles is near enough to that of two {@code int}s to have its whole part. */
  private Register[] divide(boolean signed, Register[] a, Register[] b) {
    long divisor = constantOf(b);
    if (divisor > 0 && Long.bitCount(divisor) == 1) {
      int bits = Long.numberOfTrailingZeros(divisor);
      if (!signed) return apply(Op.USHR, a, bits);
      return apply(
          Op.SHR, apply(Op.ADD, a, apply(Op.AND, apply(Op.SHR, a, -1), divisor - 1)), bits);
    }
    Opcode quotient = Opcode.VDIV.forFloats(true, false);
    Register[] exact = vectors.apply(quotient, toDouble(signed, a), toDouble(signed, b));
    if (signed) return vectors.joinHalves(vectors.apply(Opcode.VCVTTPD2DQ, exact));
    // Past 2^52, the lowest bits of a double are those of its integer.
    Floats doubles = new Floats(vectors.code, Type.F64, false);
    Register large = doubles.number(0x1p52);
    return vectors.narrow(
        vectors.each(true, i -> doubles.apply(Op.ADD, doubles.apply(Op.FLOOR, exact[i]), large)),
        false);
  }

  private Register[] toDouble(boolean signed, Register[] value) {
    if (signed) return vectors.widen(Opcode.VCVTDQ2PD, value);
    Register[] lowered = toDouble(true, apply(Op.XOR, value, Integer.MIN_VALUE));
    Register[] raise = vectors.constant(Double.doubleToRawLongBits(0x1p31), true);
    return vectors.apply(Opcode.VADD.forFloats(true, false), lowered, raise);
  }

  /** Adds neighbouring bits, then pairs, and so on. */
  private Register[] bitCount(Register[] value) {
    for (int run = 1; run < (wide ? Long.SIZE : Integer.SIZE); run *= 2) {
      long lower = Long.divideUnsigned(-1, (1L << run) + 1);
      Register[] upper = apply(Op.AND, apply(Op.USHR, value, run), lower);
      value = apply(Op.ADD, apply(Op.AND, value, lower), upper);
    }
    return value;
  }

  /** Whether all lanes have the same known bits. Those of a vector repeat every 64. */
  private boolean isConstant(Register[] value) {
    for (Register part : value) {
      if (part != value[0]) return false;
    }
    long bits = value[0].constant();
    return value[0].isConstant() && (wide || (int) bits == (int) (bits >> Integer.SIZE));
  }

  /** Or 0 if it is not constant. */
  private long constantOf(Register[] value) {
    if (!isConstant(value)) return 0;
    return wide ? value[0].constant() : (int) value[0].constant();
  }
}
