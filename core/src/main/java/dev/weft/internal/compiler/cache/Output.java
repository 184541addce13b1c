package dev.weft.internal.compiler.cache;

import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;

/** Writes numbers, texts, and objects that are spelt out only once. {@link Input} reads them. */
final class Output {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final Map<Object, Integer> texts = new HashMap<>();

  void number(long value) {
    long bits = (value << 1) ^ (value >> 63);
    for (; (bits & ~0x7FL) != 0; bits >>>= 7) bytes.write((int) bits | 0x80);
    bytes.write((int) bits);
  }

  void flag(boolean value) {
    number(value ? 1 : 0);
  }

  /** Only the same build reads it. */
  @SuppressWarnings("EnumOrdinal")
  void constant(Enum<?> value) {
    number(value.ordinal());
  }

  /** By its chars, since a kernel's text need not be valid Unicode. */
  void text(String text) {
    if (!isNew(texts, text)) return;
    number(text.length());
    for (int i = 0; i < text.length(); i++) number(text.charAt(i) - Input.MIDDLE_CHAR);
  }

  /** Writes an object's number, and gives whether its definition must follow. */
  boolean isNew(Map<Object, Integer> known, Object object) {
    Integer earlier = known.putIfAbsent(object, known.size());
    number(earlier == null ? -1 : earlier);
    return earlier == null;
  }

  byte[] bytes() {
    return bytes.toByteArray();
  }
}
