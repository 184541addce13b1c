package dev.weft;

import dev.weft.internal.lang.Specialized;
import dev.weft.internal.lang.Transparent;

/**
 * A captured value that is compiled into the kernel, so that it can size a shared or local array,
 * fix a loop's length or remove a branch. Each new value compiles the kernel again.
 */
@Transparent
public final class Const<T> {
  @Specialized private final T value;

  private Const(T value) {
    this.value = value;
  }

  /** A constant {@code int}. */
  public static Const<Integer> of(int value) {
    return new Const<>(value);
  }

  /** A constant {@code long}. */
  public static Const<Long> of(long value) {
    return new Const<>(value);
  }

  /** A constant {@code float}. */
  public static Const<Float> of(float value) {
    return new Const<>(value);
  }

  /** A constant {@code double}. */
  public static Const<Double> of(double value) {
    return new Const<>(value);
  }

  /** A constant {@code boolean}. */
  public static Const<Boolean> of(boolean value) {
    return new Const<>(value);
  }

  /** The value. */
  public T get() {
    return value;
  }

  @Override
  public String toString() {
    return value.toString();
  }
}
