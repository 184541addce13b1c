package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Element;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Accesses of all lanes to elements that lie a few apart or backwards, as a record's components do.
 * Whole vectors that cover them, and shuffles, cost far less than a gather.
 */
final class Strides {
  private static final int MAX_ELEMENTS = 4;

  private final Context context;
  private final Vectors vectors;
  private final int perPart;

  Strides(Context context) {
    this.context = context;
    vectors = context.vectors;
    perPart = vectors.lanesPerPart(false);
  }

  static boolean suit(Place place, Element element) {
    return place.varying.isEmpty() && suit(place.stride, element);
  }

  static boolean suit(long stride, Element element) {
    return element.bytes() >= Integer.BYTES
        && stride % element.bytes() == 0
        && Math.abs(stride) <= (long) MAX_ELEMENTS * element.bytes();
  }

  /** The store of a whole register, but for the lanes that a mask leaves out. */
  static Insn write(Vectors vectors, Register value, @Nullable Register mask, Element element) {
    if (mask != null && !vectors.hasMasks)
      return new Insn(Opcode.VMASKMOVPS_STORE, vectors.size).first(value).third(mask);
    Opcode opcode = element.type().isWide() ? Opcode.VMOVUPD_STORE : Opcode.VMOVUPS_STORE;
    return new Insn(opcode, vectors.size).first(value).mask(mask);
  }

  Register[] load(Place place, Element element) {
    Cover cover = new Cover(place, element);
    Register[] loaded = new Register[cover.parts];
    for (int part = 0; part < loaded.length; part++)
      loaded[part] =
          context.code.compute(new Insn(Opcode.VMOVUPS, vectors.size).at(cover.address(part)));
    return vectors.each(
        element.type().isWide(),
        part -> context.shuffles.pick(loaded, cover.words, part * perPart));
  }

  Register[] store(Place place, Element element, Register[] value) {
    Cover cover = new Cover(place, element);
    int[] sources = new int[cover.parts * perPart];
    Arrays.fill(sources, Shuffles.ANY);
    long[] written = new long[cover.parts];
    for (int word = 0; word < cover.words.length; word++) {
      sources[cover.words[word]] = word;
      written[cover.words[word] / perPart] |= 1L << (cover.words[word] % perPart);
    }
    for (int part = 0; part < cover.parts; part++) {
      Register mask =
          Long.bitCount(written[part]) == perPart
              ? null
              : context.masks.ofBits(context.scalars.constant(written[part]), 0);
      Register moved = context.shuffles.pick(value, sources, part * perPart);
      context.code.perform(write(vectors, moved, mask, Element.I32).at(cover.address(part)));
    }
    return Memory.NOTHING;
  }

  /** Vectors from the lowest element to the highest. The last overlaps, so as not to pass that. */
  private final class Cover {
    final int parts;

    /** For each 32 bits of the lanes' elements, their place in those vectors. */
    final int[] words;

    private final Address lowest;
    private final int span;

    Cover(Place place, Element element) {
      int perElement = element.bytes() / Integer.BYTES;
      int step = (int) place.stride / Integer.BYTES;
      int below = Math.max(0, -step * (vectors.lanes - 1));
      lowest = place.first.plus(-below * Integer.BYTES);
      span = Math.abs(step) * (vectors.lanes - 1) + perElement;
      parts = Math.ceilDiv(span, perPart);
      words = new int[vectors.lanes * perElement];
      for (int word = 0; word < words.length; word++) {
        int at = below + word / perElement * step + word % perElement;
        words[word] = at / perPart * perPart + at - start(at / perPart);
      }
    }

    Address address(int part) {
      return lowest.plus(start(part) * Integer.BYTES);
    }

    private int start(int part) {
      return Math.min(part * perPart, span - perPart);
    }
  }
}
