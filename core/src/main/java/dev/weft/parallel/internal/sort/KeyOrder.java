package dev.weft.parallel.internal.sort;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/**
 * Maps the bits of a key to its ordinal: an unsigned number of the key's size that grows in the
 * order of the sort. Keys move as integers, so a NaN keeps its bits. Keys of up to 32 bits use
 * {@code int} arithmetic, which takes half the instructions on a GPU.
 *
 * @param flip all ones to descend, else zero; a launch argument, so both directions share a kernel
 */
@Unchecked
public record KeyOrder<B>(DType<?> keyType, DType<B> bitsType, int flip) {
  static final int DIGIT_BITS = 8;
  public static final int RADIX = 1 << DIGIT_BITS;

  public static KeyOrder<?> of(DType<?> type, boolean descending) {
    int flip = descending ? -1 : 0;
    return switch (type.bytes()) {
      case Byte.BYTES -> new KeyOrder<>(type, DType.I8, flip);
      case Short.BYTES -> new KeyOrder<>(type, DType.I16, flip);
      case Integer.BYTES -> new KeyOrder<>(type, DType.I32, flip);
      default -> new KeyOrder<>(type, DType.I64, flip);
    };
  }

  public DeviceArray<B> bitsOf(DeviceArray<?> keys) {
    return keys.reinterpret(bitsType);
  }

  /** The number of digits in a key. */
  public int digits() {
    return bitsType.bytes();
  }

  /**
   * For a float, subtracting the fraction's mask takes -infinity to 0 and wraps negative NaNs to
   * the top, where one minimum makes all NaNs equal. A multiply-add then gives the direction, and
   * makes the last key all ones.
   */
  public long ordinal(B key) {
    long bits = bitsType.toLong(key);
    long nan = 2 * infinity() + 2;
    if (isWide()) {
      if (!keyType.isFloatingPoint()) return bits ^ Long.MIN_VALUE ^ flip;
      long rising = (bits ^ ((bits >> 63) | Long.MIN_VALUE)) - fractionMask();
      return (less(rising, nan) ? rising : nan) * (flip | 1) + (~nan | flip);
    }
    int word = (int) bits;
    int sign = (int) signBit();
    int mask = 2 * sign - 1;
    if (!keyType.isFloatingPoint()) return ((word ^ sign ^ flip) & mask) & 0xFFFF_FFFFL;
    int rising = ((word ^ ((word >> 31) | sign)) - (int) fractionMask()) & mask;
    int capped = Math.min(rising + Integer.MIN_VALUE, (int) nan + Integer.MIN_VALUE);
    int ordinal = capped * (flip | 1) + ((~(int) nan | flip) + Integer.MIN_VALUE);
    return (ordinal & mask) & 0xFFFF_FFFFL;
  }

  /** The ordinal as a signed number of a type that {@link #wordType} gives. */
  <W> W signedOrdinal(DType<W> type, B key) {
    long ordinal = ordinal(key);
    return type.fromLong(isWide() ? ordinal ^ Long.MIN_VALUE : (int) ordinal ^ Integer.MIN_VALUE);
  }

  DType<?> wordType() {
    return isWide() ? DType.I64 : DType.I32;
  }

  /**
   * For keys of 32 or 64 bits, a signed number that grows in the order of the sort, and from which
   * {@link #decode} gives the key back. The NaNs differ, and lie beyond all numbers at one end.
   */
  B encode(B key) {
    long bits = bitsType.toLong(key);
    if (isWide()) return bitsType.fromLong((mirror(bits) - wrap()) ^ flip);
    return bitsType.fromLong((mirror((int) bits) - (int) wrap()) ^ flip);
  }

  B decode(B code) {
    long bits = bitsType.toLong(code);
    if (isWide()) return bitsType.fromLong(mirror((bits ^ flip) + wrap()));
    return bitsType.fromLong(mirror(((int) bits ^ flip) + (int) wrap()));
  }

  /** The least code that is not a NaN's. */
  long firstCode() {
    return flip == 0 ? -signBit() : ~greatestCode();
  }

  /** The greatest code that is not a NaN's. */
  long lastCode() {
    return flip == 0 ? greatestCode() : signBit() - 1;
  }

  private long greatestCode() {
    return keyType.isFloatingPoint() ? infinity() - wrap() : signBit() - 1;
  }

  private long wrap() {
    return keyType.isFloatingPoint() ? fractionMask() : 0;
  }

  private long mirror(long bits) {
    return keyType.isFloatingPoint() && bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  private int mirror(int bits) {
    return keyType.isFloatingPoint() ? bits ^ (bits >> 31 >>> 1) : bits;
  }

  /** The key whose every digit is the greatest, to fill up a tile. */
  public B last() {
    if (flip == 0) return bitsType.fromLong(signBit() - 1);
    return bitsType.fromLong(keyType.isFloatingPoint() ? signBit() | infinity() : signBit());
  }

  /** Compares two ordinals. */
  public boolean less(long a, long b) {
    return isWide()
        ? (a ^ Long.MIN_VALUE) < (b ^ Long.MIN_VALUE)
        : ((int) a ^ Integer.MIN_VALUE) < ((int) b ^ Integer.MIN_VALUE);
  }

  /** Whether a key comes before another, given which of them stands first. It takes no branch. */
  @SuppressWarnings("ShortCircuitBoolean") // A branch would cost more than the comparison.
  boolean precedes(long a, long b, boolean standsFirst) {
    boolean tied = agreeFrom(0, a, b);
    boolean less = less(a, b);
    return less | (tied & standsFirst);
  }

  long earlier(long a, long b) {
    if (isWide()) return less(a, b) ? a : b;
    return Integer.toUnsignedLong(less(a, b) ? (int) a : (int) b);
  }

  /** Whether two ordinals agree in this digit and all higher ones. */
  boolean agreeFrom(int place, long a, long b) {
    int shift = place * DIGIT_BITS;
    return isWide() ? (a ^ b) >>> shift == 0 : (int) (a ^ b) >>> shift == 0;
  }

  /** One digit of an ordinal. Place 0 is the least significant. */
  int digitOf(long ordinal, int place) {
    int shift = place * DIGIT_BITS;
    return (isWide() ? (int) (ordinal >>> shift) : (int) ordinal >>> shift) & (RADIX - 1);
  }

  public int digit(B key, int place) {
    return digitOf(ordinal(key), place);
  }

  boolean isWide() {
    return bitsType.bytes() == Long.BYTES;
  }

  private long signBit() {
    return 1L << (bitsType.bytes() * Byte.SIZE - 1);
  }

  private long infinity() {
    return signBit() - 1 - fractionMask();
  }

  @SuppressWarnings("ReferenceEquality") // A kernel folds the comparison of two types.
  private long fractionMask() {
    if (keyType == DType.F16) return (1 << 10) - 1;
    if (keyType == DType.BF16) return (1 << 7) - 1;
    return isWide() ? (1L << 52) - 1 : (1 << 23) - 1;
  }
}
