package dev.weft.internal.backend.asm;

/**
 * A comparison of two scalars, which is made just before the instruction that asks for it.
 *
 * @param code the low four bits of the jump's opcode
 */
public record Condition(Opcode comparison, int size, Register left, Register right, int code) {
  public static final int BELOW = 2;
  public static final int ABOVE_OR_EQUAL = 3;
  public static final int EQUAL = 4;
  public static final int NOT_EQUAL = 5;
  public static final int ABOVE = 7;

  /** One of two floats is NaN. */
  public static final int UNORDERED = 10;

  public static final int LESS = 12;
  public static final int LESS_OR_EQUAL = 14;
  public static final int GREATER = 15;

  /** Whether two {@code int}s share a set bit. */
  public static Condition overlap(Register left, Register right) {
    return new Condition(Opcode.TEST, Integer.BYTES, left, right, NOT_EQUAL);
  }

  public static Condition isZero(Register value) {
    return overlap(value, value).negated();
  }

  public Condition negated() {
    return new Condition(comparison, size, left, right, code ^ 1);
  }
}
