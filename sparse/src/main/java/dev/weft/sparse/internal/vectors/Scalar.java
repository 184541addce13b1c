package dev.weft.sparse.internal.vectors;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/** A coefficient of a Krylov method. It is complex and in f64, whatever the vectors hold. */
public record Scalar(double re, double im) {
  public static Scalar of(double real) {
    return new Scalar(real, 0);
  }

  public static <T> Scalar of(DType<T> type, T value) {
    return new Scalar(type.real(value), type.imaginary(value));
  }

  /** An element of an array, at an index that is trusted. */
  @Unchecked
  public static <T> Scalar at(DeviceArray<T> array, long index) {
    return of(array.type(), array.load(index));
  }

  /** Rounds it into an array, at an index that is trusted. */
  @Unchecked
  public <T> void store(DeviceArray<T> array, long index) {
    array.store(index, as(array.type()));
  }

  public <T> T as(DType<T> type) {
    return type.fromParts(re, im);
  }

  public Scalar plus(Scalar other) {
    return new Scalar(re + other.re, im + other.im);
  }

  public Scalar minus(Scalar other) {
    return new Scalar(re - other.re, im - other.im);
  }

  public Scalar times(Scalar other) {
    return new Scalar(re * other.re - im * other.im, re * other.im + im * other.re);
  }

  public Scalar times(double factor) {
    return new Scalar(re * factor, im * factor);
  }

  public Scalar over(double divisor) {
    return new Scalar(re / divisor, im == 0 ? 0 : im / divisor);
  }

  public Scalar over(Scalar divisor) {
    if (divisor.im == 0) return over(divisor.re);
    // Dividing by the larger part first keeps the squares in range.
    Scalar unit = divisor.conjugate().over(divisor.largestPart());
    return times(unit).over(divisor.times(unit).re);
  }

  public Scalar conjugate() {
    return new Scalar(re, -im);
  }

  public double abs() {
    return im == 0 ? Math.abs(re) : Math.hypot(re, im);
  }

  /** The square of its magnitude. */
  public double square() {
    return re * re + im * im;
  }

  /** The number of magnitude 1 in its direction, or zero. */
  public Scalar sign() {
    return im == 0 ? of(Math.signum(re)) : over(abs());
  }

  /** The magnitude of the larger part, or NaN if either is. */
  public double largestPart() {
    return Numbers.maxMagnitude(re, im);
  }

  public boolean isZero() {
    return re == 0 && im == 0;
  }

  public boolean isFinite() {
    return Double.isFinite(re) && Double.isFinite(im);
  }
}
