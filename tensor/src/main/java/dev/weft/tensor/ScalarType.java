package dev.weft.tensor;

import dev.weft.Complex128;
import dev.weft.Complex64;
import dev.weft.DType;
import java.util.Locale;

/**
 * The type of a tensor's elements. Booleans and unsigned integers are kept in the kernel arrays of
 * the signed type of their size.
 */
@SuppressWarnings("ImmutableEnumChecker") // A DType is immutable.
public enum ScalarType {
  /** A byte that is true unless it is zero. */
  BOOL(Kind.BOOLEAN, DType.I8),
  /** Signed, 8 bits. */
  I8(Kind.SIGNED, DType.I8),
  /** Unsigned, 8 bits. */
  U8(Kind.UNSIGNED, DType.I8),
  /** Signed, 16 bits. */
  I16(Kind.SIGNED, DType.I16),
  /** Unsigned, 16 bits. */
  U16(Kind.UNSIGNED, DType.I16),
  /** Signed, 32 bits. */
  I32(Kind.SIGNED, DType.I32),
  /** Unsigned, 32 bits. */
  U32(Kind.UNSIGNED, DType.I32),
  /** Signed, 64 bits. */
  I64(Kind.SIGNED, DType.I64),
  /** Unsigned, 64 bits. */
  U64(Kind.UNSIGNED, DType.I64),
  /** IEEE half precision. */
  F16(Kind.FLOATING, DType.F16),
  /** The upper half of a {@code float}. */
  BF16(Kind.FLOATING, DType.BF16),
  /** IEEE single precision. */
  F32(Kind.FLOATING, DType.F32),
  /** IEEE double precision. */
  F64(Kind.FLOATING, DType.F64),
  /** A pair of f32. */
  COMPLEX64(Kind.COMPLEX, DType.COMPLEX64),
  /** A pair of f64. */
  COMPLEX128(Kind.COMPLEX, DType.COMPLEX128);

  private enum Kind {
    BOOLEAN,
    UNSIGNED,
    SIGNED,
    FLOATING,
    COMPLEX
  }

  private final Kind kind;
  private final DType<Object> storage;

  @SuppressWarnings(
      "unchecked") // An element is always the box that its storage type computes with.
  ScalarType(Kind kind, DType<?> storage) {
    this.kind = kind;
    this.storage = (DType<Object>) storage;
  }

  /**
   * The type that a kernel's array stands for.
   *
   * @throws IllegalArgumentException if it is a record's
   */
  public static ScalarType of(DType<?> storage) {
    for (ScalarType type : values()) {
      if (type != BOOL && type.storage.equals(storage)) return type;
    }
    throw new IllegalArgumentException("A tensor holds numbers, not " + storage);
  }

  /** The type of the kernel arrays that hold it. */
  public DType<?> storage() {
    return storage;
  }

  /** The size of one element. */
  public int bytes() {
    return storage.bytes();
  }

  /** Whether it is a signed or unsigned integer. */
  public boolean isInteger() {
    return kind == Kind.SIGNED || kind == Kind.UNSIGNED;
  }

  /** Whether it is an unsigned integer. */
  public boolean isUnsigned() {
    return kind == Kind.UNSIGNED;
  }

  /** Whether it is one of the four real floating-point types. */
  public boolean isFloatingPoint() {
    return kind == Kind.FLOATING;
  }

  /** Whether it is one of the two complex types. */
  public boolean isComplex() {
    return kind == Kind.COMPLEX;
  }

  /** The type in which this one and another are combined, by NumPy's rules. */
  public ScalarType promote(ScalarType other) {
    if (this == other || other == BOOL) return this;
    if (other.kind.compareTo(kind) > 0) return other.promote(this);
    if (isComplex()) return real().promote(other.real()).complex();
    if (kind == other.kind)
      return bytes() == other.bytes() ? F32 : bytes() > other.bytes() ? this : other;
    if (bytes() > other.bytes()) return this;
    return switch (other.bytes()) {
      case 1 -> I16;
      case 2 -> isInteger() ? I32 : F32;
      case 4 -> isInteger() ? I64 : F64;
      default -> F64;
    };
  }

  /** The name, such as {@code u8} or {@code complex64}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Whether it is an integer or a boolean. */
  boolean isExact() {
    return kind != Kind.FLOATING && kind != Kind.COMPLEX;
  }

  /** The type of the parts, if it is complex. */
  ScalarType real() {
    return this == COMPLEX64 ? F32 : this == COMPLEX128 ? F64 : this;
  }

  /** The narrowest complex type that holds it. */
  ScalarType complex() {
    return real().promote(F32) == F32 ? COMPLEX64 : COMPLEX128;
  }

  /** The narrowest floating-point or complex type that holds it. */
  ScalarType inexact() {
    return isExact() ? promote(F16) : this;
  }

  /** The type of a quotient or a mean. */
  ScalarType fractional() {
    return isExact() ? F64 : this;
  }

  /** This type, but at least f32 if it is a float. */
  ScalarType widened() {
    return this == F16 || this == BF16 ? F32 : this;
  }

  // The rest works in kernels too, on the boxes of the storage type.

  DType<Object> boxes() {
    return storage;
  }

  long toLong(Object value) {
    long bits = storage.toLong(value);
    return isUnsigned() ? bits & (-1L >>> (Long.SIZE - Byte.SIZE * bytes())) : bits;
  }

  /** The value, or its real part. */
  double toDouble(Object value) {
    if (isComplex()) return toComplex(value).re();
    if (isFloatingPoint()) return storage.toDouble(value);
    long whole = toLong(value);
    // Halving keeps the last bit, so that the result is rounded once.
    return this == U64 && whole < 0 ? 2.0 * (double) (whole >>> 1 | (whole & 1)) : (double) whole;
  }

  Complex128 toComplex(Object value) {
    if (this == COMPLEX128) return (Complex128) value;
    if (this != COMPLEX64) return new Complex128(toDouble(value), 0);
    return new Complex128(((Complex64) value).re(), ((Complex64) value).im());
  }

  boolean toBoolean(Object value) {
    if (isExact()) return toLong(value) != 0;
    Complex128 z = toComplex(value);
    return z.re() != 0 || z.im() != 0;
  }

  /** In memory any byte but zero is true, and in arithmetic only 1 is. */
  Object fromMemory(Object value) {
    return this == BOOL ? fromLong((Byte) value) : value;
  }

  Object fromBoolean(boolean value) {
    return fromLong(value ? 1 : 0);
  }

  Object fromLong(long value) {
    if (isComplex()) return fromDouble((double) value);
    return storage.fromLong(this == BOOL && value != 0 ? 1 : value);
  }

  Object fromDouble(double value) {
    if (isComplex()) return fromComplex(new Complex128(value, 0));
    if (this == BOOL) return fromBoolean(value != 0);
    if (this == U64 && value >= 0x1p63) return fromLong((long) (value - 0x1p63) ^ Long.MIN_VALUE);
    return this == U32 ? fromLong((long) value) : storage.fromDouble(value);
  }

  Object fromComplex(Complex128 value) {
    if (this == COMPLEX128) return value;
    if (this == COMPLEX64) return new Complex64((float) value.re(), (float) value.im());
    return this == BOOL ? fromBoolean(COMPLEX128.toBoolean(value)) : fromDouble(value.re());
  }

  Object convert(ScalarType from, Object value) {
    if (from == this) return value;
    if (from.isComplex()) return fromComplex(from.toComplex(value));
    if (from.isFloatingPoint() || (from == U64 && !isExact()))
      return fromDouble(from.toDouble(value));
    return fromLong(from.toLong(value));
  }

  /** The least or the greatest value of a real type. */
  Object extreme(boolean greatest) {
    if (!isExact())
      return fromDouble(greatest ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY);
    if (kind != Kind.SIGNED) return fromLong(greatest ? -1 : 0);
    return fromLong(
        (greatest ? Long.MAX_VALUE : Long.MIN_VALUE) >> (Long.SIZE - Byte.SIZE * bytes()));
  }
}
