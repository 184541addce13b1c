package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import java.util.Objects;

/** Moves values between lanes, and so between registers. */
final class Shuffles {
  /** In a pattern, a word whose value does not matter. */
  static final int ANY = -1;

  private final Vectors vectors;
  private final Masks masks;
  private final Scalars scalars;
  private final Code code;
  private final int perPart;

  Shuffles(Vectors vectors, Masks masks, Scalars scalars) {
    this.vectors = vectors;
    this.masks = masks;
    this.scalars = scalars;
    code = vectors.code;
    perPart = vectors.lanesPerPart(false);
  }

  /** Each lane takes the value of the lane that {@code sources} names for it. */
  Register[] byConstants(Register[] value, Type type, long[] sources) {
    int words = type.isWide() ? 2 : 1;
    int[] pattern = new int[sources.length * words];
    for (int word = 0; word < pattern.length; word++)
      pattern[word] = (int) (sources[word / words] & (vectors.lanes - 1)) * words + word % words;
    return vectors.each(type.isWide(), part -> pick(value, pattern, part * perPart));
  }

  /** The same, for sources that are known only when it runs. */
  Register[] byVector(Register[] value, Type type, Register[] sources) {
    Integers ints = new Integers(vectors, masks, Type.I32);
    if (type.isWide()) {
      Integers longs = new Integers(vectors, masks, Type.I64);
      Register[] lower = byVector(vectors.narrow(value, false), Type.I32, sources);
      Register[] upper = byVector(vectors.narrow(value, true), Type.I32, sources);
      return longs.apply(
          Op.OR,
          longs.apply(Op.AND, vectors.widen(Opcode.VPMOVSXDQ, lower), 0xFFFF_FFFFL),
          longs.apply(Op.SHL, vectors.widen(Opcode.VPMOVSXDQ, upper), Integer.SIZE));
    }
    Register[] result = from(value[0], sources);
    Register[] parts = ints.apply(Op.AND, sources, (vectors.lanes - 1) & -perPart);
    for (int part = 1; part < value.length; part++) {
      Register[] own = vectors.constant((long) part * perPart, false);
      Register[] wanted = masks.compare(Op.EQ, Type.I32, parts, own);
      result = masks.select(wanted, Type.I32, from(value[part], sources), result);
    }
    return result;
  }

  /**
   * One register of 32-bit words, whose places in {@code all} follow in the pattern from {@code
   * first}.
   */
  Register pick(Register[] all, int[] pattern, int first) {
    Register result = null;
    for (int part = 0; part < all.length; part++) {
      long[] indices = new long[perPart];
      long taken = 0;
      boolean inPlace = true;
      for (int word = 0; word < perPart; word++) {
        int source = pattern[first + word];
        if (source == ANY || source / perPart != part) continue;
        indices[word] = source % perPart;
        taken |= 1L << word;
        inPlace &= indices[word] == word;
      }
      if (taken == 0) continue;
      Register moved =
          inPlace
              ? all[part]
              : code.apply(
                  Opcode.VPERMD,
                  vectors.size,
                  code.constants().vector(indices, 0, false),
                  all[part]);
      result =
          result == null
              ? moved
              : masks.select(masks.ofBits(scalars.constant(taken), 0), false, moved, result);
    }
    return Objects.requireNonNull(result);
  }

  private Register[] from(Register part, Register[] sources) {
    return vectors.each(false, i -> code.apply(Opcode.VPERMD, vectors.size, sources[i], part));
  }
}
