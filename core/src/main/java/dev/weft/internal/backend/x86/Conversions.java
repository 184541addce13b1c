package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Words;

/** Java's casts, and those of 16-bit floats, in each lane. */
final class Conversions {
  private final Vectors vectors;
  private final Masks masks;
  private final Code code;

  Conversions(Vectors vectors, Masks masks) {
    this.vectors = vectors;
    this.masks = masks;
    code = vectors.code;
  }

  static boolean has(Type from, Type to, Isa isa) {
    boolean hard = from.isFloating() ? to == Type.I64 : from == Type.I64 && to == Type.F32;
    return !hard || isa == Isa.AVX512;
  }

  Register[] convert(Type from, Type to, Register[] value) {
    if (from == to) return value;
    if (from.isFloating() && !to.isFloating()) return toInteger(from, to, value);
    return switch (from) {
      case F32 -> vectors.widen(Opcode.VCVT, value);
      case F64 -> vectors.joinHalves(vectors.apply(Opcode.VCVT.forFloats(true, false), value));
      case I64 ->
          switch (to) {
            case F32 -> vectors.joinHalves(vectors.apply(Opcode.VCVTDQ2PS.wide(true), value));
            case F64 -> longToDouble(value);
            default -> vectors.narrow(value, false);
          };
      default ->
          to == Type.F32
              ? vectors.apply(Opcode.VCVTDQ2PS, value)
              : vectors.widen(to == Type.F64 ? Opcode.VCVTDQ2PD : Opcode.VPMOVSXDQ, value);
    };
  }

  Register[] fromFloat16(Register[] bits) {
    return vectors.apply(Opcode.VCVTPH2PS, vectors.each(false, i -> vectors.packWords(bits[i])));
  }

  Register[] toFloat16(Register[] value) {
    Register[] words = vectors.apply(Opcode.VCVTPS2PH, value);
    return vectors.each(false, part -> vectors.unpackWords(words[part]));
  }

  /** The instructions give the least integer for a NaN, and for all that is out of range. */
  private Register[] toInteger(Type from, Type to, Register[] value) {
    if (from == Type.F32 && to == Type.I64)
      return toInteger(Type.F64, to, convert(from, Type.F64, value));
    Register[] truncated =
        to.isWide()
            ? vectors.apply(Opcode.VCVTTPD2QQ, value)
            : from.isWide()
                ? vectors.joinHalves(vectors.apply(Opcode.VCVTTPD2DQ, value))
                : vectors.apply(Opcode.VCVTTPS2DQ, value);
    Register[] limit =
        vectors.constant(Words.fromDouble(from, to.isWide() ? 0x1p63 : 0x1p31), from.isWide());
    Register[] greatest =
        vectors.constant(to.isWide() ? Long.MAX_VALUE : Integer.MAX_VALUE, to.isWide());
    Register[] clamped =
        masks.select(masks.compare(Op.LE, from, limit, value), to, greatest, truncated);
    return masks.select(
        masks.compare(Op.EQ, from, value, value), to, clamped, vectors.constant(0, to.isWide()));
  }

  /** Without the instruction, both halves convert exactly, and their sum is rounded once. */
  private Register[] longToDouble(Register[] value) {
    if (vectors.hasMasks) return vectors.apply(Opcode.VCVTDQ2PD.wide(true), value);
    Floats doubles = new Floats(code, Type.F64, false);
    Integers longs = new Integers(vectors, masks, Type.I64);
    Register[] upper = vectors.widen(Opcode.VCVTDQ2PD, vectors.narrow(value, true));
    Register[] lower =
        longs.apply(
            Op.OR, longs.apply(Op.AND, value, 0xFFFF_FFFFL), Double.doubleToRawLongBits(0x1p52));
    return vectors.each(
        true,
        part -> {
          Register low = doubles.apply(Op.SUB, lower[part], doubles.number(0x1p52));
          return doubles.apply(Op.FMA, upper[part], doubles.number(0x1p32), low);
        });
  }
}
