package dev.weft;

import dev.weft.internal.lang.Transparent;
import java.util.HashSet;

/** The complex types. Their layout is a record's, and a real number is taken from the real part. */
@Transparent
abstract class ComplexType<R extends Record> extends RecordType<R> {
  private ComplexType(String name, Class<R> record) {
    super(name, layOut(record, new HashSet<>()));
  }

  static DType<Complex64> single() {
    return new Single();
  }

  static DType<Complex128> wide() {
    return new Wide();
  }

  @Override
  public final boolean isComplex() {
    return true;
  }

  @Override
  public final R fromDouble(double value) {
    return fromParts(value, 0);
  }

  @Override
  public final long toLong(R value) {
    return (long) toDouble(value);
  }

  @Transparent
  private static final class Single extends ComplexType<Complex64> {
    Single() {
      super("complex64", Complex64.class);
    }

    @Override
    public Complex64 add(Complex64 a, Complex64 b) {
      return a.add(b);
    }

    @Override
    public Complex64 subtract(Complex64 a, Complex64 b) {
      return a.subtract(b);
    }

    @Override
    public Complex64 multiply(Complex64 a, Complex64 b) {
      return a.multiply(b);
    }

    @Override
    public Complex64 divide(Complex64 a, Complex64 b) {
      return a.divide(b);
    }

    @Override
    public Complex64 negate(Complex64 value) {
      return new Complex64(-value.re(), -value.im());
    }

    @Override
    public Complex64 conjugate(Complex64 value) {
      return value.conjugate();
    }

    @Override
    public double imaginary(Complex64 value) {
      return value.im();
    }

    @Override
    public Complex64 fromParts(double re, double im) {
      return new Complex64((float) re, (float) im);
    }

    @Override
    public Complex64 fromLong(long value) {
      return new Complex64((float) value, 0);
    }

    @Override
    public double toDouble(Complex64 value) {
      return value.re();
    }
  }

  @Transparent
  private static final class Wide extends ComplexType<Complex128> {
    Wide() {
      super("complex128", Complex128.class);
    }

    @Override
    public Complex128 add(Complex128 a, Complex128 b) {
      return a.add(b);
    }

    @Override
    public Complex128 subtract(Complex128 a, Complex128 b) {
      return a.subtract(b);
    }

    @Override
    public Complex128 multiply(Complex128 a, Complex128 b) {
      return a.multiply(b);
    }

    @Override
    public Complex128 divide(Complex128 a, Complex128 b) {
      return a.divide(b);
    }

    @Override
    public Complex128 negate(Complex128 value) {
      return new Complex128(-value.re(), -value.im());
    }

    @Override
    public Complex128 conjugate(Complex128 value) {
      return value.conjugate();
    }

    @Override
    public double imaginary(Complex128 value) {
      return value.im();
    }

    @Override
    public Complex128 fromParts(double re, double im) {
      return new Complex128(re, im);
    }

    @Override
    public Complex128 fromLong(long value) {
      return new Complex128((double) value, 0);
    }

    @Override
    public double toDouble(Complex128 value) {
      return value.re();
    }
  }
}
