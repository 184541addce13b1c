package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.Fn2;
import dev.weft.parallel.internal.scan.Accumulation;
import dev.weft.parallel.internal.scan.Algebra;
import dev.weft.parallel.internal.scan.PlainAlgebra;
import java.util.Objects;

/**
 * An associative operator with its identity. It need not be commutative: primitives keep the
 * operands in order, and group them in the same way in every run on one device.
 */
public final class Monoid<T> {
  private final DType<T> type;
  private final Accumulation<T, ?> accumulation;
  private final boolean sum;

  private Monoid(DType<T> type, Accumulation<T, ?> accumulation, boolean sum) {
    this.sum = sum;
    this.type = type;
    this.accumulation = accumulation;
  }

  /**
   * Any associative operator.
   *
   * @param identity leaves every value as it is, from either side. It is not a starting value: it
   *     may be combined in any number of times
   */
  public static <T> Monoid<T> of(DType<T> type, T identity, Fn2<T, T, T> operator) {
    Objects.requireNonNull(type);
    Objects.requireNonNull(identity);
    Objects.requireNonNull(operator);
    return new Monoid<>(
        type, Accumulation.in(new PlainAlgebra<>(type, () -> identity, operator)), false);
  }

  /**
   * Addition. Integers wrap as in Java. Floats of 16 and 32 bits are added in short runs or trees
   * of f32, with long running totals in f64, and rounded to their type when they are stored.
   *
   * @throws UnsupportedOperationException if the type is a record's
   */
  @SuppressWarnings("unchecked") // Every floating-point type but f64 computes with Float.
  public static <T> Monoid<T> sum(DType<T> type) {
    if (!type.isFloatingPoint() || type.equals(DType.F64))
      return new Monoid<>(type, of(type, type.zero(), type::add).accumulation.commuting(), true);
    Accumulation<Float, Double> widened =
        new Accumulation<>(
            PlainAlgebra.sum(DType.F32),
            PlainAlgebra.sum(DType.F64),
            x -> (double) (float) x,
            x -> (float) (double) x,
            true);
    return new Monoid<>(type, (Accumulation<T, ?>) widened, true);
  }

  /**
   * The lesser value, as {@code Math.min}. The identity is the type's greatest value, or infinity.
   *
   * @throws UnsupportedOperationException if the type is a record's
   */
  public static <T> Monoid<T> min(DType<T> type) {
    return of(type, extreme(type, Double.POSITIVE_INFINITY, Long.MAX_VALUE), type::min).commuting();
  }

  /**
   * The greater value, as {@code Math.max}. The identity is the type's least value, or -infinity.
   *
   * @throws UnsupportedOperationException if the type is a record's
   */
  public static <T> Monoid<T> max(DType<T> type) {
    return of(type, extreme(type, Double.NEGATIVE_INFINITY, Long.MIN_VALUE), type::max).commuting();
  }

  /** The type of the operands. */
  public DType<T> type() {
    return type;
  }

  Accumulation<T, ?> accumulation() {
    return accumulation;
  }

  boolean isSum() {
    return sum;
  }

  /** An input that reads all that combining these elements would. */
  Input<T> appliedTo(Input<T> input) {
    Algebra<T> algebra = accumulation.near();
    return input.map(type, x -> algebra.combine(x, x));
  }

  T identity() {
    return accumulation.near().identity();
  }

  private Monoid<T> commuting() {
    return new Monoid<>(type, accumulation.commuting(), sum);
  }

  private static <T> T extreme(DType<T> type, double real, long integer) {
    return type.isFloatingPoint()
        ? type.fromDouble(real)
        : type.fromLong(integer >> (Long.SIZE - Byte.SIZE * type.bytes()));
  }
}
