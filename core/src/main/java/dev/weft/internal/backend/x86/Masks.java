package dev.weft.internal.backend.x86;

import static dev.weft.internal.backend.x86.Floats.XMM;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import java.util.HashMap;
import java.util.Map;

/**
 * Booleans that differ between lanes. One has as many registers as a value of 32 bits: masks with
 * AVX-512, and else vectors whose lanes are all ones or all zeros.
 */
final class Masks {
  /** The length that selects the logic on mask registers. */
  private static final int LOGIC = 32;

  private static final int EQUAL = 0;
  private static final int LESS = 1;
  private static final int LESS_OR_EQUAL = 2;
  private static final int NOT_EQUAL = 4;

  private final Vectors vectors;
  private final Scalars scalars;
  private final Code code;
  private final int size;
  private final int perPart;

  /** The two results of a comparison of 64 bits that a mask was made of. */
  private final Map<Register, Register[]> halves = new HashMap<>();

  Masks(Vectors vectors, Scalars scalars) {
    this.vectors = vectors;
    this.scalars = scalars;
    code = vectors.code;
    size = vectors.size;
    perPart = vectors.lanesPerPart(false);
  }

  Register.Bank bank() {
    return vectors.hasMasks ? Register.Bank.MASK : Register.Bank.VECTOR;
  }

  Register[] compare(Op op, Type type, Register[] a, Register[] b) {
    Register[] results = new Register[a.length];
    for (int part = 0; part < a.length; part++) results[part] = compare(op, type, a[part], b[part]);
    if (!type.isWide()) return results;
    Register[] joined = new Register[a.length / 2];
    for (int part = 0; part < joined.length; part++) {
      Register low = results[2 * part];
      Register high = results[2 * part + 1];
      joined[part] =
          vectors.hasMasks
              ? code.apply(Opcode.KUNPCKBW, LOGIC, high, low)
              : vectors.narrow(low, high, false);
      halves.put(joined[part], new Register[] {low, high});
    }
    return joined;
  }

  /** AND, OR or XOR. */
  Register[] combine(Op op, Register[] a, Register[] b) {
    Opcode opcode =
        switch (op) {
          case AND -> vectors.hasMasks ? Opcode.KAND : Opcode.VPAND;
          case OR -> vectors.hasMasks ? Opcode.KOR : Opcode.VPOR;
          default -> vectors.hasMasks ? Opcode.KXOR : Opcode.VPXOR;
        };
    Register[] result = new Register[a.length];
    for (int part = 0; part < a.length; part++)
      result[part] = code.apply(opcode, vectors.hasMasks ? LOGIC : size, a[part], b[part]);
    return result;
  }

  Register[] not(Register[] mask) {
    Register[] result = new Register[mask.length];
    for (int part = 0; part < mask.length; part++) result[part] = not(mask[part]);
    return result;
  }

  Register[] select(Register[] mask, Type type, Register[] ifTrue, Register[] ifFalse) {
    if (type == Type.BOOL)
      return combine(Op.XOR, ifFalse, combine(Op.AND, combine(Op.XOR, ifTrue, ifFalse), mask));
    Register[] result = new Register[ifTrue.length];
    for (int part = 0; part < result.length; part++) {
      Register lanes = type.isWide() ? wide(mask, part) : mask[part];
      result[part] = select(lanes, type.isWide(), ifTrue[part], ifFalse[part]);
    }
    return result;
  }

  Register select(Register mask, boolean wide, Register ifTrue, Register ifFalse) {
    Opcode blend = vectors.hasMasks ? Opcode.VBLENDMPS.wide(wide) : Opcode.VBLENDVPS;
    return code.pure(new Insn(blend, size).first(ifFalse).second(ifTrue).mask(mask));
  }

  /** The mask for one part of a value of 64 bits. */
  Register wide(Register[] mask, int part) {
    Register[] known = halves.get(mask[part / 2]);
    if (known != null) return known[part % 2];
    Register half = half(mask, part);
    return vectors.hasMasks ? half : code.apply(Opcode.VPMOVSXDQ, size, half);
  }

  /** The same lanes, for elements of 32 bits. */
  Register half(Register[] mask, int part) {
    if (!vectors.hasMasks || part % 2 == 0) return vectors.half(mask, part);
    return code.pure(new Insn(Opcode.KSHIFTR, XMM).second(mask[part / 2]).immediate(perPart / 2));
  }

  /** An {@code int} with a bit for each lane. */
  Register bits(Register[] mask) {
    Register bits = scalars.constant(0);
    for (int part = 0; part < mask.length; part++) {
      Register own =
          vectors.hasMasks
              ? code.apply(Opcode.KMOV_TO_GENERAL, XMM, mask[part])
              : code.apply(Opcode.VMOVMSKPS, size, mask[part]);
      Register placed = scalars.integer(Op.SHL, Type.I32, own, (long) part * perPart);
      bits = scalars.integer(Op.ADD, Type.I32, bits, placed);
    }
    return bits;
  }

  Register[] ofBits(Register bits) {
    Register[] mask = new Register[vectors.parts(false)];
    for (int part = 0; part < mask.length; part++) mask[part] = ofBits(bits, part * perPart);
    return mask;
  }

  /** One register's mask, from the bit {@code first} on. */
  Register ofBits(Register bits, int first) {
    if (vectors.hasMasks)
      return code.apply(
          Opcode.KMOV_FROM_GENERAL, XMM, scalars.integer(Op.USHR, Type.I32, bits, first));
    long[] own = new long[perPart];
    for (int lane = 0; lane < perPart; lane++)
      own[lane] =
          bits.isConstant() ? -(bits.constant() >> (first + lane) & 1) : 1L << (first + lane);
    Register each = code.constants().vector(own, 0, false);
    if (bits.isConstant()) return each;
    Register kept = code.apply(Opcode.VPAND, size, vectors.broadcast(bits, Type.I32)[0], each);
    return code.apply(Opcode.VPCMPEQD, size, kept, each);
  }

  private Register not(Register mask) {
    return vectors.hasMasks
        ? code.apply(Opcode.KNOT, XMM, mask)
        : code.apply(Opcode.VPXOR, size, mask, code.constants().broadcast(-1, false));
  }

  private Register compare(Op op, Type type, Register a, Register b) {
    boolean wide = type.isWide();
    if (!type.isFloating() && !vectors.hasMasks) return compareSigned(op, wide, a, b);
    Opcode opcode =
        type.isFloating()
            ? Opcode.VCMP.forFloats(wide, false).giving(bank())
            : (op == Op.LT_UNSIGNED ? Opcode.VPCMPUD : Opcode.VPCMPD).wide(wide);
    int predicate =
        switch (op) {
          case EQ -> EQUAL;
          case NE -> NOT_EQUAL;
          case LE -> LESS_OR_EQUAL;
          default -> LESS;
        };
    return code.pure(new Insn(opcode, size).first(a).second(b).immediate(predicate));
  }

  /** AVX2 compares integers only for "equal" and "greater". */
  private Register compareSigned(Op op, boolean wide, Register a, Register b) {
    return switch (op) {
      case EQ -> code.apply(wide ? Opcode.VPCMPEQQ : Opcode.VPCMPEQD, size, a, b);
      case LT -> code.apply(wide ? Opcode.VPCMPGTQ : Opcode.VPCMPGTD, size, b, a);
      case NE -> not(compareSigned(Op.EQ, wide, a, b));
      case LE -> not(compareSigned(Op.LT, wide, b, a));
      default -> {
        Register sign = code.constants().broadcast(wide ? Long.MIN_VALUE : Integer.MIN_VALUE, wide);
        yield compareSigned(
            Op.LT,
            wide,
            code.apply(Opcode.VPXOR, size, a, sign),
            code.apply(Opcode.VPXOR, size, b, sign));
      }
    };
  }
}
