package dev.weft.fuzz;

import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/** The types and helpers that all generated kernels share. */
public final class Vocabulary {
  private Vocabulary() {}

  public record Pair(int count, float weight) {
    public Pair plus(Pair other) {
      return new Pair(count + other.count, weight + other.weight);
    }
  }

  public record Narrow(boolean flag, byte tiny, short small, char letter) {}

  public record Nest(Pair pair, Narrow narrow, long total, double mean) {
    public Nest with(Pair other) {
      return new Nest(other, narrow, total + pair.count, mean);
    }
  }

  public record Both<A, B>(A first, B second) {
    public Both<B, A> swapped() {
      return new Both<>(second, first);
    }
  }

  public sealed interface Shape {
    default double size() {
      return -0.0;
    }
  }

  public record Dot() implements Shape {}

  public record Circle(double radius) implements Shape {
    @Override
    public double size() {
      return radius * radius;
    }
  }

  public record Rect(int width, long height) implements Shape {
    @Override
    public double size() {
      return (double) (width * height);
    }
  }

  public record Tagged(Mode mode, Pair pair) implements Shape {}

  public enum Mode {
    ADD(3),
    SHIFT(-7) {
      @Override
      public int apply(int a, int b) {
        return a << b;
      }
    },
    MIX(Integer.MIN_VALUE) {
      @Override
      public int apply(int a, int b) {
        return a < b ? a ^ bias : b;
      }
    },
    REST(0);

    public final int bias;

    Mode(int bias) {
      this.bias = bias;
    }

    public int apply(int a, int b) {
      return a + b + bias;
    }
  }

  public static final class Tally {
    public int count;
    public long total;
    public float weight;
    public byte tiny;
    public Pair last = new Pair(0, 0);

    public Tally(int count) {
      this.count = count;
    }

    public long add(long amount) {
      if (amount < 0) return total;
      count++;
      total += amount;
      return total;
    }

    public int next(int step) {
      count += step;
      return count;
    }
  }

  public static <T> T pick(boolean first, T a, T b) {
    if (first) return a;
    return b;
  }

  public static <T> T repeat(int times, T start, UnaryOperator<T> step) {
    T value = start;
    for (int k = 0; k < times; k++) value = step.apply(value);
    return value;
  }

  public static <T extends Comparable<T>> T larger(T a, T b) {
    return a.compareTo(b) >= 0 ? a : b;
  }

  public static IntUnaryOperator adder(int amount) {
    return x -> x + amount;
  }

  /** Java leaves the sign of a NaN open, so no result may depend on it. */
  public static float unlessNaN(float value) {
    return Float.isNaN(value) ? 1 : value;
  }

  public static double unlessNaN(double value) {
    return Double.isNaN(value) ? 1 : value;
  }
}
