package dev.weft.sparse.internal.vectors;

import dev.weft.Complex128;
import java.util.Arrays;

/** Real or complex numbers on the host. A complex one is two neighbouring doubles. */
public final class HostValues {
  final boolean complex;
  private double[] parts;

  public HostValues(boolean complex, double[] parts) {
    this.complex = complex;
    this.parts = parts;
  }

  /** Zeros of the same kind. */
  public HostValues zeros(int length) {
    return new HostValues(complex, new double[complex ? 2 * length : length]);
  }

  public boolean isComplex() {
    return complex;
  }

  public Scalar get(int i) {
    return complex ? new Scalar(parts[2 * i], parts[2 * i + 1]) : Scalar.of(parts[i]);
  }

  public void resize(int length) {
    parts = Arrays.copyOf(parts, complex ? 2 * length : length);
  }

  public boolean allFinite() {
    return Arrays.stream(parts).allMatch(Double::isFinite);
  }

  /** The larger part's absolute value, which is as good as the modulus for choosing pivots. */
  public double magnitude(int i) {
    return complex
        ? Math.max(Math.abs(parts[2 * i]), Math.abs(parts[2 * i + 1]))
        : Math.abs(parts[i]);
  }

  /** A real number of about the same size, for work that only guides the choice of pivots. */
  public double standIn(int i) {
    if (!complex) return parts[i];
    return Math.copySign(magnitude(i), parts[2 * i] + parts[2 * i + 1]);
  }

  public void clear(int i) {
    if (complex) parts[2 * i] = parts[2 * i + 1] = 0;
    else parts[i] = 0;
  }

  /** Sets element i to another one times 2 to the power of {@code exponent}. */
  public void setScaled(int i, HostValues from, int j, int exponent) {
    int width = complex ? 2 : 1;
    for (int part = 0; part < width; part++)
      parts[width * i + part] = Math.scalb(from.parts[width * j + part], exponent);
  }

  public void setQuotient(int i, HostValues from, int dividend, int divisor) {
    double[] x = from.parts;
    if (!complex) {
      parts[i] = x[dividend] / x[divisor];
      return;
    }
    Complex128 quotient =
        new Complex128(x[2 * dividend], x[2 * dividend + 1])
            .divide(new Complex128(x[2 * divisor], x[2 * divisor + 1]));
    parts[2 * i] = quotient.re();
    parts[2 * i + 1] = quotient.im();
  }

  public void swap(int i, int j) {
    int width = complex ? 2 : 1;
    for (int part = 0; part < width; part++) {
      double first = parts[width * i + part];
      parts[width * i + part] = parts[width * j + part];
      parts[width * j + part] = first;
    }
  }

  /** Subtracts a sparse column, times this vector's element {@code factor}. */
  public void subtractMultiple(int factor, HostValues column, int[] rows, int from, int to) {
    double[] x = parts;
    double[] values = column.parts;
    if (!complex) {
      double multiple = x[factor];
      for (int entry = from; entry < to; entry++) x[rows[entry]] -= values[entry] * multiple;
      return;
    }
    double re = x[2 * factor];
    double im = x[2 * factor + 1];
    for (int entry = from; entry < to; entry++) {
      x[2 * rows[entry]] -= values[2 * entry] * re - values[2 * entry + 1] * im;
      x[2 * rows[entry] + 1] -= values[2 * entry] * im + values[2 * entry + 1] * re;
    }
  }
}
