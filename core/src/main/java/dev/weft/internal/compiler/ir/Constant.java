package dev.weft.internal.compiler.ir;

import org.jspecify.annotations.Nullable;

/** A literal, held as a {@linkplain Words word}. */
public record Constant(Type type, long bits) implements Value {
  public static final Constant FALSE = new Constant(Type.BOOL, 0);
  public static final Constant TRUE = new Constant(Type.BOOL, 1);

  public static Constant of(int value) {
    return new Constant(Type.I32, value);
  }

  public static Constant of(long value) {
    return new Constant(Type.I64, value);
  }

  public static Constant zero(Type type) {
    return new Constant(type, 0);
  }

  public static Constant ofBox(Object box) {
    return new Constant(Type.of(Words.primitive(box.getClass())), Words.of(box));
  }

  // A record's own methods are slow until HotSpot compiles them, and each pass hashes every
  // operand.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Constant that && bits == that.bits && type == that.type;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(bits);
  }

  /** The value of a floating-point constant. */
  public double asDouble() {
    return Words.toDouble(type, bits);
  }
}
