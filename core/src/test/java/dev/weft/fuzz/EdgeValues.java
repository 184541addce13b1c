package dev.weft.fuzz;

/** Numbers for inputs and literals, most of them where arithmetic changes its behaviour. */
final class EdgeValues {
  private static final double[] REALS = {
    0, 1, 0.5, 1.5, 2.5, 0.1, 300, 65504, 65520, 1e20, 0x1p23, 0x1p24, 0x1p31, 0x1p32, 0x1p52,
    0x1p53, 0x1p63, 0x1p-24, 0x1.001p0
  };
  private static final double[] LIMITS = {
    Double.NaN,
    Double.POSITIVE_INFINITY,
    0,
    Double.MIN_VALUE,
    Double.MIN_NORMAL,
    Double.MAX_VALUE,
    Float.MIN_VALUE,
    Float.MIN_NORMAL,
    Float.MAX_VALUE
  };

  private EdgeValues() {}

  /** A value to be cast to an integer type of this width. */
  static long integer(Dice dice, int width) {
    return switch (dice.below(8)) {
      case 0 -> dice.between(-1, 1);
      case 1 -> (1L << (width - 1)) - dice.below(2);
      case 2 -> (dice.percent(50) ? 1L : -1L) * (1L << dice.below(width)) + dice.between(-1, 1);
      case 3, 4 -> dice.between(-8, 70);
      case 5 -> dice.bits() >> dice.below(Long.SIZE);
      default -> dice.bits();
    };
  }

  static float ofFloat(Dice dice) {
    float value = (float) real(dice);
    return switch (dice.below(10)) {
      case 0 -> Float.intBitsToFloat((int) dice.bits());
      case 1 -> Math.nextDown(value);
      case 2 -> Math.nextUp(value);
      default -> value;
    };
  }

  static double ofDouble(Dice dice) {
    double value = real(dice);
    return switch (dice.below(10)) {
      case 0 -> Double.longBitsToDouble(dice.bits());
      case 1 -> Math.nextDown(value);
      case 2 -> Math.nextUp(value);
      default -> value;
    };
  }

  private static double real(Dice dice) {
    double magnitude =
        switch (dice.below(5)) {
          case 0 -> LIMITS[dice.below(LIMITS.length)];
          case 1 -> REALS[dice.below(REALS.length)];
          case 2 -> dice.below(40) / 4.0;
          default -> Math.scalb((double) (dice.bits() >>> 11), dice.between(-60, -35));
        };
    return dice.percent(40) ? -magnitude : magnitude;
  }

  static String literal(Dice dice, Kind kind) {
    String text =
        switch (kind) {
          case BOOLEAN -> String.valueOf(dice.percent(50));
          case BYTE -> "(byte) " + (byte) integer(dice, Byte.SIZE);
          case SHORT -> "(short) " + (short) integer(dice, Short.SIZE);
          case CHAR -> "(char) " + (integer(dice, Character.SIZE) & 0xffff);
          case INT -> String.valueOf((int) integer(dice, Integer.SIZE));
          case LONG -> integer(dice, Long.SIZE) + "L";
          case FLOAT -> spell(String.valueOf(ofFloat(dice)), "Float", "f");
          case DOUBLE -> spell(String.valueOf(ofDouble(dice)), "Double", "");
          default -> throw new IllegalArgumentException(kind + " has no literals");
        };
    return text.startsWith("-") || text.startsWith("(") ? "(" + text + ")" : text;
  }

  private static String spell(String number, String box, String suffix) {
    return switch (number) {
      case "NaN" -> box + ".NaN";
      case "Infinity" -> box + ".POSITIVE_INFINITY";
      case "-Infinity" -> box + ".NEGATIVE_INFINITY";
      default -> number + suffix;
    };
  }
}
