package dev.weft.internal.compiler.cache;

import java.util.ArrayList;
import java.util.List;

/** Reads what {@link Output} wrote. */
final class Input {
  /** ASCII's letters lie around it, and so take one byte. */
  static final char MIDDLE_CHAR = 64;

  private final byte[] bytes;
  private final List<String> texts = new ArrayList<>();
  private int position;

  Input(byte[] bytes) {
    this.bytes = bytes;
  }

  long word() {
    long bits = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[position++];
      bits |= (next & 0x7FL) << shift;
      if (next >= 0) return (bits >>> 1) ^ -(bits & 1);
    }
  }

  int number() {
    return (int) word();
  }

  boolean flag() {
    return word() != 0;
  }

  String text() {
    int known = number();
    if (known >= 0) return texts.get(known);
    char[] chars = new char[number()];
    for (int i = 0; i < chars.length; i++) chars[i] = (char) (word() + MIDDLE_CHAR);
    texts.add(new String(chars));
    return texts.getLast();
  }
}
