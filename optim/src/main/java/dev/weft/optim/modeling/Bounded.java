package dev.weft.optim.modeling;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;

/**
 * Some variables or constraints of a model, and their bounds. The functions that give bounds run
 * once, on the host. A bound of 1e20 or more in size is no bound.
 *
 * @param <B> the class itself, which each method gives back
 */
public abstract sealed class Bounded<B extends Bounded<B>> permits Variables, Constraints {
  /** Its place among all of the model's variables, or constraints. */
  final int first;

  final int count;
  final double[] lower;
  final double[] upper;
  boolean hasBounds;

  Bounded(int first, int count) {
    this.first = first;
    this.count = count;
    lower = new double[count];
    upper = new double[count];
    Arrays.fill(lower, Double.NEGATIVE_INFINITY);
    Arrays.fill(upper, Double.POSITIVE_INFINITY);
  }

  /** How many there are. */
  public final int count() {
    return count;
  }

  /** Where the one with this index lies in a solution's arrays, and in the problem's vectors. */
  public final int position(int index) {
    return first + Objects.checkIndex(index, count);
  }

  /** Sets both bounds of each. */
  public final B between(double low, double high) {
    return between(_ -> low, _ -> high);
  }

  /** Sets both bounds of each, by its index. */
  public final B between(IntToDoubleFunction low, IntToDoubleFunction high) {
    return atLeast(low).atMost(high);
  }

  /** Sets the lower bound of each. */
  public final B atLeast(double low) {
    return atLeast(_ -> low);
  }

  /** Sets the lower bound of each, by its index. */
  public final B atLeast(IntToDoubleFunction low) {
    Arrays.setAll(lower, low);
    return bounded();
  }

  /** Sets the upper bound of each. */
  public final B atMost(double high) {
    return atMost(_ -> high);
  }

  /** Sets the upper bound of each, by its index. */
  public final B atMost(IntToDoubleFunction high) {
    Arrays.setAll(upper, high);
    return bounded();
  }

  /** Fixes each at a value. */
  public final B equalTo(double value) {
    return equalTo(_ -> value);
  }

  /** Fixes each at a value, by its index. */
  public final B equalTo(IntToDoubleFunction value) {
    return atLeast(value).atMost(index -> lower[index]);
  }

  /** Fixes one of them at a value. */
  public final B fix(int index, double value) {
    lower[index] = value;
    upper[index] = value;
    return bounded();
  }

  @SuppressWarnings("unchecked") // Each of the two classes names itself.
  private B bounded() {
    hasBounds = true;
    return (B) this;
  }

  /** Its part of a vector of a solution. */
  final double[] partOf(double[] all) {
    if (all.length < first + count)
      throw new IllegalArgumentException("The solution is of another problem");
    return Arrays.copyOfRange(all, first, first + count);
  }
}
