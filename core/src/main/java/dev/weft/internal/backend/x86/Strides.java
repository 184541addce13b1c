package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Element;
import java.util.Arrays;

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

  /** Without mask registers, only whole words can be left out of a store. */
  boolean canStore(Element element) {
    return vectors.hasMasks || element.bytes() >= Integer.BYTES;
  }

  static boolean suit(long stride, Element element) {
    return stride % element.bytes() == 0
        && Math.abs(stride) <= (long) MAX_ELEMENTS * element.bytes();
  }

  Register[] load(Place place, Element element) {
    Cover cover = new Cover(place, element);
    Register[] loaded = new Register[cover.parts];
    for (int part = 0; part < loaded.length; part++)
      loaded[part] =
          context.code.compute(Memory.read(vectors, cover.word, null).at(cover.address(part)));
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
      context.code.perform(Memory.write(vectors, cover.word, moved, mask).at(cover.address(part)));
    }
    return Memory.NOTHING;
  }

  /** Vectors from the lowest element to the highest. The last overlaps, so as not to pass that. */
  private final class Cover {
    final int parts;

    /** For each 32 bits of the lanes' elements, their place in those vectors. */
    final int[] words;

    /** What those vectors are loaded as. A narrower element fills a word of its own there. */
    final Element word;

    private final Address lowest;
    private final int span;

    Cover(Place place, Element element) {
      word = element.type().isWide() ? Element.I32 : element;
      int perElement = element.bytes() / word.bytes();
      int step = (int) place.stride / word.bytes();
      int below = Math.max(0, -step * (vectors.lanes - 1));
      lowest = place.first.plus(-below * word.bytes());
      span = Math.abs(step) * (vectors.lanes - 1) + perElement;
      parts = Math.ceilDiv(span, perPart);
      words = new int[vectors.lanes * perElement];
      for (int own = 0; own < words.length; own++) {
        int at = below + own / perElement * step + own % perElement;
        words[own] = at / perPart * perPart + at - start(at / perPart);
      }
    }

    Address address(int part) {
      return lowest.plus(start(part) * word.bytes());
    }

    private int start(int part) {
      return Math.min(part * perPart, span - perPart);
    }
  }
}
