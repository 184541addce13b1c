package dev.weft;

/** A complex number of two doubles: an element of {@link DType#COMPLEX128}. */
public record Complex128(double re, double im) {
  /** The sum. */
  public Complex128 add(Complex128 other) {
    return new Complex128(re + other.re, im + other.im);
  }

  /** The difference. */
  public Complex128 subtract(Complex128 other) {
    return new Complex128(re - other.re, im - other.im);
  }

  /** The product. */
  public Complex128 multiply(Complex128 other) {
    return new Complex128(re * other.re - im * other.im, re * other.im + im * other.re);
  }

  /** The quotient, by Smith's method, which squares nothing and so does not overflow early. */
  public Complex128 divide(Complex128 other) {
    boolean wide = Math.abs(other.re) >= Math.abs(other.im);
    double large = wide ? other.re : other.im;
    double small = wide ? other.im : other.re;
    double ratio = small == 0 ? 0 : small / large;
    double scale = large + small * ratio;
    return wide
        ? new Complex128((re + im * ratio) / scale, (im - re * ratio) / scale)
        : new Complex128((re * ratio + im) / scale, (im * ratio - re) / scale);
  }

  /** The number with the other sign on its imaginary part. */
  public Complex128 conjugate() {
    return new Complex128(re, -im);
  }

  /** The distance from zero. */
  public double abs() {
    return Math.hypot(re, im);
  }
}
