package dev.weft.sparse;

import java.util.Locale;
import java.util.stream.DoubleStream;

/** Numbers as C and Fortran print them. Java's own parser would also take 1f, and not 1D+2. */
final class Decimals {
  private static final long EXACT_LIMIT = 1L << 53;
  private static final double[] EXACT_POWERS =
      DoubleStream.iterate(1, power -> 10 * power).limit(23).toArray();

  /** Past the exponent of any double, even after a line's worth of digits. */
  private static final int HUGE_EXPONENT = 1_000_000;

  private Decimals() {}

  /**
   * The double nearest to a range of text that is not empty.
   *
   * @throws NumberFormatException if it is no number
   * @throws ArithmeticException if it is finite, but past the largest double
   */
  static double parse(char[] text, int from, int to) {
    double magnitude = unsigned(text, isSign(text[from]) ? from + 1 : from, to);
    return text[from] == '-' ? -magnitude : magnitude;
  }

  private static double unsigned(char[] text, int from, int to) {
    long significand = 0;
    int digits = 0;
    int point = -1;
    int end = from;
    for (; end < to; end++) {
      char c = text[end];
      if (isDigit(c)) {
        significand = Math.min(10 * significand + (c - '0'), EXACT_LIMIT);
        digits++;
      } else if (c == '.' && point < 0) {
        point = digits;
      } else {
        break;
      }
    }
    if (digits == 0) return named(new String(text, from, to - from));

    int power = (end < to ? exponent(text, end, to) : 0) - (point < 0 ? 0 : digits - point);
    // With two exact operands, one operation rounds correctly.
    if (significand < EXACT_LIMIT && Math.abs(power) < EXACT_POWERS.length)
      return power < 0
          ? (double) significand / EXACT_POWERS[-power]
          : (double) significand * EXACT_POWERS[power];
    double value =
        Double.parseDouble(new String(text, from, to - from).replace('D', 'e').replace('d', 'e'));
    if (Double.isInfinite(value)) throw new ArithmeticException();
    return value;
  }

  private static int exponent(char[] text, int from, int to) {
    int first = from + 1 < to && isSign(text[from + 1]) ? from + 2 : from + 1;
    if ("eEdD".indexOf(text[from]) < 0 || first == to) throw new NumberFormatException();
    int exponent = 0;
    for (int i = first; i < to; i++) {
      if (!isDigit(text[i])) throw new NumberFormatException();
      exponent = Math.min(10 * exponent + (text[i] - '0'), HUGE_EXPONENT);
    }
    return text[from + 1] == '-' ? -exponent : exponent;
  }

  private static double named(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "infinity" -> Double.POSITIVE_INFINITY;
      default -> throw new NumberFormatException();
    };
  }

  private static boolean isSign(char c) {
    return c == '-' || c == '+';
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
