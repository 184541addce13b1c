package dev.weft.internal.backend.x86;

import static dev.weft.internal.backend.x86.Floats.XMM;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * The shapes of values that differ between lanes. Each is an array of registers, and one of 64 bits
 * has twice as many as one of 32.
 */
final class Vectors {
  /** What {@code vshufps} takes from its two operands. */
  private static final int EVEN = 0x88;

  private static final int ODD = 0xDD;

  final Code code;
  final int lanes;

  /** The bytes of a register. */
  final int size;

  final boolean hasMasks;

  /** What {@link #unpackWords} made each of its results of. */
  private final Map<Register, Register> packed = new HashMap<>();

  Vectors(Code code, int lanes) {
    this.code = code;
    this.lanes = lanes;
    size = code.isa().vectorBytes();
    hasMasks = code.isa().hasMaskRegisters();
  }

  /** A bit for each lane. */
  int allLanes() {
    return (int) ((1L << lanes) - 1);
  }

  /** The lanes in one register. */
  int lanesPerPart(boolean wide) {
    return size / (wide ? Long.BYTES : Integer.BYTES);
  }

  int parts(boolean wide) {
    return lanes / lanesPerPart(wide);
  }

  Register[] each(boolean wide, IntFunction<Register> part) {
    Register[] parts = new Register[parts(wide)];
    for (int number = 0; number < parts.length; number++) parts[number] = part.apply(number);
    return parts;
  }

  Register[] apply(Opcode opcode, Register[] a) {
    Register[] result = new Register[a.length];
    for (int part = 0; part < a.length; part++) result[part] = code.apply(opcode, size, a[part]);
    return result;
  }

  Register[] apply(Opcode opcode, Register[] a, Register[] b) {
    Register[] result = new Register[a.length];
    for (int part = 0; part < a.length; part++)
      result[part] = code.apply(opcode, size, a[part], b[part]);
    return result;
  }

  Register[] constant(long bits, boolean wide) {
    return repeat(code.constants().broadcast(bits, wide), wide);
  }

  Register[] constant(long[] ofLanes, boolean wide) {
    Register[] parts = new Register[parts(wide)];
    for (int part = 0; part < parts.length; part++)
      parts[part] = code.constants().vector(ofLanes, part * lanesPerPart(wide), wide);
    return parts;
  }

  Register[] broadcast(Register scalar, Type type) {
    boolean wide = type.isWide();
    if (scalar.isConstant()) return constant(scalar.constant(), wide);
    if (scalar.isBroadcast() && type.isFloating()) return repeat(scalar, wide);
    if (!type.isFloating() && hasMasks)
      return repeat(code.apply(Opcode.VPBROADCAST_GENERAL.wide(wide), size, scalar), wide);
    Register first =
        type.isFloating() ? scalar : code.apply(Opcode.VMOVD_FROM_GENERAL.wide(wide), XMM, scalar);
    return repeat(code.apply(broadcastOpcode(wide), size, first), wide);
  }

  static Opcode broadcastOpcode(boolean wide) {
    return wide ? Opcode.VBROADCASTSD : Opcode.VBROADCASTSS;
  }

  /** {@code first} in the first lane, and {@code stride} more in each next. */
  Register[] sequence(Register first, Type type, long stride) {
    long[] steps = new long[lanes];
    for (int lane = 0; lane < lanes; lane++)
      steps[lane] = lane * stride + (first.isConstant() ? first.constant() : 0);
    Register[] offsets = constant(steps, type.isWide());
    if (first.isConstant()) return offsets;
    return apply(type.isWide() ? Opcode.VPADDQ : Opcode.VPADDD, broadcast(first, type), offsets);
  }

  /** The lanes of a value of 32 bits that belong to one part of a value of 64. */
  Register half(Register[] narrow, int part) {
    if (part % 2 == 0) return narrow[part / 2];
    Opcode extract = hasMasks ? Opcode.VEXTRACTI64X4 : Opcode.VEXTRACTI128;
    return code.pure(new Insn(extract, size).first(narrow[part / 2]).immediate(1));
  }

  /** The reverse of {@link #half}. */
  Register[] joinHalves(Register[] halves) {
    Opcode insert = hasMasks ? Opcode.VINSERTI64X4 : Opcode.VINSERTI128;
    Register[] whole = new Register[halves.length / 2];
    for (int part = 0; part < whole.length; part++)
      whole[part] =
          code.pure(
              new Insn(insert, size)
                  .first(halves[2 * part])
                  .second(halves[2 * part + 1])
                  .immediate(1));
    return whole;
  }

  /** Applies an instruction that makes 64 bits of each 32. */
  Register[] widen(Opcode opcode, Register[] narrow) {
    Register[] wide = new Register[2 * narrow.length];
    for (int part = 0; part < wide.length; part++)
      wide[part] = code.apply(opcode, size, half(narrow, part));
    return wide;
  }

  /** The lower or the upper 32 bits of each lane. */
  Register[] narrow(Register[] wide, boolean upper) {
    Register[] narrow = new Register[wide.length / 2];
    for (int part = 0; part < narrow.length; part++)
      narrow[part] = narrow(wide[2 * part], wide[2 * part + 1], upper);
    return narrow;
  }

  Register narrow(Register first, Register second, boolean upper) {
    Insn pairs = new Insn(Opcode.VSHUFPS, size).first(first).second(second);
    // Each 16 bytes now have two lanes of the first operand, and then two of the second.
    long[] order = new long[lanesPerPart(false)];
    int half = order.length / 2;
    for (int lane = 0; lane < order.length; lane++)
      order[lane] = lane % half / 2 * 4L + lane / half * 2L + lane % 2;
    Register indices = code.constants().vector(order, 0, false);
    return code.apply(Opcode.VPERMD, size, indices, code.pure(pairs.immediate(upper ? ODD : EVEN)));
  }

  /** The lower 16 bits of each lane, side by side in half a register. */
  Register packWords(Register value) {
    Register known = packed.get(value);
    if (known != null) return known;
    if (hasMasks) return code.apply(Opcode.VPMOVDW, size, value);
    Register[] words = {
      code.apply(Opcode.VPAND, size, value, code.constants().broadcast(0xFFFF, false))
    };
    return code.apply(Opcode.VPACKUSDW, XMM, words[0], half(words, 1));
  }

  /** The reverse, with their signs. */
  Register unpackWords(Register words) {
    Register value = code.apply(Opcode.VPMOVSXWD, size, words);
    packed.put(value, words);
    return value;
  }

  private Register[] repeat(Register part, boolean wide) {
    Register[] parts = new Register[parts(wide)];
    Arrays.fill(parts, part);
    return parts;
  }
}
