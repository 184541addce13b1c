package dev.weft.internal.compiler.ir;

import java.util.Map;

/**
 * Every primitive as one {@code long}: the raw bits, sign-extended from 32. Constants, launch
 * arguments and the values in faults all travel this way.
 */
public final class Words {
  private static final Map<Class<?>, Class<?>> PRIMITIVES =
      Map.of(
          Boolean.class,
          boolean.class,
          Byte.class,
          byte.class,
          Short.class,
          short.class,
          Character.class,
          char.class,
          Integer.class,
          int.class,
          Long.class,
          long.class,
          Float.class,
          float.class,
          Double.class,
          double.class,
          Void.class,
          void.class);

  private Words() {}

  public static long of(Object box) {
    return switch (box) {
      case Float f -> Float.floatToRawIntBits(f);
      case Double d -> Double.doubleToRawLongBits(d);
      case Boolean b -> b ? 1 : 0;
      case Character c -> c;
      default -> ((Number) box).longValue();
    };
  }

  public static Object box(Class<?> primitive, long word) {
    return switch (primitive.descriptorString()) {
      case "Z" -> (int) word != 0;
      case "B" -> (byte) word;
      case "S" -> (short) word;
      case "C" -> (char) word;
      case "I" -> (int) word;
      case "F" -> Float.intBitsToFloat((int) word);
      case "D" -> Double.longBitsToDouble(word);
      default -> word;
    };
  }

  /** The primitive type inside a box, or any other class itself. */
  public static Class<?> primitive(Class<?> type) {
    return PRIMITIVES.getOrDefault(type, type);
  }

  public static double toDouble(Type type, long word) {
    return type == Type.F32 ? Float.intBitsToFloat((int) word) : Double.longBitsToDouble(word);
  }

  public static long fromDouble(Type type, double value) {
    return type == Type.F32
        ? Float.floatToRawIntBits((float) value)
        : Double.doubleToRawLongBits(value);
  }
}
