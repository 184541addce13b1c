package dev.weft.tensor.internal.elements;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.elements.ElementType.U64;

import dev.weft.Complex128;
import dev.weft.Complex64;
import dev.weft.DType;

/** The functions of two elements of one type. {@link #apply} runs in kernels. */
public enum BinaryOp {
  ADD(Domain.ANY),
  SUBTRACT(Domain.NUMBERS),
  MULTIPLY(Domain.ANY),
  DIVIDE(Domain.FRACTIONS),
  POW(Domain.ARITHMETIC),
  FLOOR_DIVIDE(Domain.REAL_ARITHMETIC),
  MOD(Domain.REAL_ARITHMETIC),
  REMAINDER(Domain.REAL_ARITHMETIC),
  MINIMUM(Domain.REALS),
  MAXIMUM(Domain.REALS),
  AND(Domain.BITS),
  OR(Domain.BITS),
  XOR(Domain.BITS),
  SHIFT_LEFT(Domain.INTEGERS),
  SHIFT_RIGHT(Domain.INTEGERS),
  ATAN2(Domain.FLOATS),
  HYPOT(Domain.FLOATS),
  COPY_SIGN(Domain.FLOATS),
  COMPLEX(Domain.FLOATS),
  /** A gradient times a slope, which is zero if either is, even if the other is not finite. */
  CHAIN(Domain.FLOATS),
  /** {@link #CHAIN} with one over the second operand, which could overflow by itself. */
  CHAIN_OVER(Domain.FLOATS),
  EQUAL(Domain.ANY),
  NOT_EQUAL(Domain.ANY),
  LESS(Domain.REALS),
  LESS_OR_EQUAL(Domain.REALS),
  GREATER(Domain.REALS),
  GREATER_OR_EQUAL(Domain.REALS);

  private final Domain domain;

  BinaryOp(Domain domain) {
    this.domain = domain;
  }

  public boolean compares() {
    return compareTo(EQUAL) >= 0;
  }

  public ElementType resultType(ElementType type) {
    return compares() ? BOOL : this == COMPLEX ? type.complex() : type;
  }

  /** The types that it takes. */
  public Domain domain() {
    return domain;
  }

  public Object apply(ElementType type, Object a, Object b) {
    if (compares()) return BOOL.fromBoolean(compare(type, a, b));
    if (type.isExact()) return type.fromLong(exact(type, type.toLong(a), type.toLong(b)));
    DType<Object> boxes = type.boxes();
    return switch (this) {
      case ADD -> boxes.add(a, b);
      case SUBTRACT -> boxes.subtract(a, b);
      case MULTIPLY -> boxes.multiply(a, b);
      case CHAIN ->
          type.toDouble(a) == 0 || type.toDouble(b) == 0 ? boxes.zero() : boxes.multiply(a, b);
      case CHAIN_OVER ->
          type.toDouble(a) == 0 || Double.isInfinite(type.toDouble(b))
              ? boxes.zero()
              : boxes.divide(a, b);
      case DIVIDE -> boxes.divide(a, b);
      case MINIMUM -> boxes.min(a, b);
      case MAXIMUM -> boxes.max(a, b);
      case POW -> power(type, a, b);
      case ATAN2, HYPOT -> type == F64 ? ofDoubles((Double) a, (Double) b) : real(type, a, b);
      case COMPLEX ->
          type == F64
              ? new Complex128((Double) a, (Double) b)
              : new Complex64((Float) a, (Float) b);
      default -> real(type, a, b);
    };
  }

  private boolean compare(ElementType type, Object a, Object b) {
    return switch (this) {
      case EQUAL -> equal(type, a, b);
      case NOT_EQUAL -> !equal(type, a, b);
      case LESS -> less(type, a, b);
      case GREATER -> less(type, b, a);
      case LESS_OR_EQUAL -> less(type, a, b) || equal(type, a, b);
      default -> less(type, b, a) || equal(type, a, b);
    };
  }

  private static boolean equal(ElementType type, Object a, Object b) {
    if (type.isExact()) return type.toLong(a) == type.toLong(b);
    Complex128 x = type.toComplex(a);
    Complex128 y = type.toComplex(b);
    return x.re() == y.re() && x.im() == y.im();
  }

  private static boolean less(ElementType type, Object a, Object b) {
    return type.isExact()
        ? isBelow(type, type.toLong(a), type.toLong(b))
        : type.boxes().lessThan(a, b);
  }

  private static boolean isBelow(ElementType type, long a, long b) {
    return type == U64 ? (a ^ Long.MIN_VALUE) < (b ^ Long.MIN_VALUE) : a < b;
  }

  private long exact(ElementType type, long a, long b) {
    long bits = (long) Byte.SIZE * type.bytes();
    boolean unsigned = type.isUnsigned();
    return switch (this) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case POW -> wholePower(a, b, unsigned);
      case FLOOR_DIVIDE -> b == 0 ? 0 : unsigned ? Long.divideUnsigned(a, b) : Math.floorDiv(a, b);
      case MOD -> b == 0 ? 0 : unsigned ? Long.remainderUnsigned(a, b) : Math.floorMod(a, b);
      case REMAINDER -> b == 0 ? 0 : unsigned ? Long.remainderUnsigned(a, b) : a % b;
      case MINIMUM -> isBelow(type, b, a) ? b : a;
      case MAXIMUM -> isBelow(type, a, b) ? b : a;
      case AND -> a & b;
      case OR -> a | b;
      case XOR -> a ^ b;
      case SHIFT_LEFT -> b < 0 || b >= bits ? 0 : a << b;
      default -> b < 0 || b >= bits ? (unsigned ? 0 : a >> 63) : unsigned ? a >>> b : a >> b;
    };
  }

  private static long wholePower(long base, long exponent, boolean unsigned) {
    if (exponent < 0 && !unsigned)
      throw new ArithmeticException(
          "An integer cannot be raised to the negative power " + exponent + ". Cast it to a float");
    long result = 1;
    long square = base;
    for (long rest = exponent; rest != 0; rest >>>= 1) {
      if ((rest & 1) != 0) result *= square;
      square *= square;
    }
    return result;
  }

  private static Object power(ElementType type, Object a, Object b) {
    if (type.isComplex())
      return type.fromComplex(ComplexMath.pow(type.toComplex(a), type.toComplex(b)));
    double base = type.toDouble(a);
    // Java makes these NaN, and IEEE 754 makes them 1.
    if (!Double.isFinite(type.toDouble(b))
        && (base == 1 || (base == -1 && Double.isInfinite(type.toDouble(b)))))
      return type.fromLong(1);
    if (type == F64) return Doubles.pow(base, (Double) b);
    return type.fromDouble(Math.pow(base, type.toDouble(b)));
  }

  private double ofDoubles(double a, double b) {
    return this == ATAN2 ? Doubles.atan2(a, b) : Doubles.hypot(a, b);
  }

  private Object real(ElementType type, Object a, Object b) {
    return type.fromDouble(real(type.toDouble(a), type.toDouble(b)));
  }

  private double real(double a, double b) {
    return switch (this) {
      case FLOOR_DIVIDE -> RealMath.floorDivide(a, b);
      case MOD -> RealMath.floorMod(a, b);
      case REMAINDER -> a % b;
      case ATAN2 -> Math.atan2(a, b);
      case HYPOT -> Math.hypot(a, b);
      default -> Math.copySign(a, b);
    };
  }
}
