package dev.weft;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A comparison of a {@link Tape}'s gradients with central differences.
 *
 * {@snippet :
 * GradientCheck check = GradientCheck.of(() -> loss(x, y), x, y);
 * if (!check.passed()) throw new AssertionError(check);
 * }
 */
public final class GradientCheck {
  /** The most elements of one input that are moved. */
  private static final int SAMPLES = 64;

  private double error;
  private double tolerance;
  private String worst = "no input has elements";

  private GradientCheck() {}

  /**
   * Checks the gradient of a sum of the output's elements with random weights, at up to 64 elements
   * of each input. It waits for the device, and leaves the inputs as they were.
   *
   * @param function computes an f32 or f64 array from the inputs without changing them. It is
   *     called often, each time in a scope of its own
   * @param inputs f32 or f64 arrays; f64 makes the check far sharper
   */
  public static GradientCheck of(
      Supplier<? extends DeviceArray<?>> function, DeviceArray<?>... inputs) {
    if (inputs.length == 0) throw new IllegalArgumentException("There are no inputs to check");
    List.of(inputs).forEach(GradientCheck::requireReal);
    List<double[]> gradients;
    double[] weights;
    boolean single = Stream.of(inputs).anyMatch(input -> input.type.equals(DType.F32));
    try (var _ = Scope.open();
        Tape tape = Tape.open(inputs[0].device())) {
      tape.watch(inputs);
      DeviceArray<?> output = function.get();
      requireReal(output);
      single |= output.type.equals(DType.F32);
      weights = new SplittableRandom(1).doubles(output.length(), 0.5, 1.5).toArray();
      if (tape.tracks(output)) tape.ignoring(() -> set(tape.gradient(output), weights));
      tape.backward();
      gradients = Stream.of(inputs).map(input -> values(tape.gradient(input))).toList();
    }
    GradientCheck check = new GradientCheck();
    check.tolerance = single ? 2e-2 : 1e-6;
    for (int k = 0; k < inputs.length; k++)
      check.compare(function, weights, k, inputs[k], gradients.get(k), single ? 4e-3 : 6e-6);
    return check;
  }

  private <T> void compare(
      Supplier<? extends DeviceArray<?>> function,
      double[] weights,
      int number,
      DeviceArray<T> input,
      double[] gradient,
      double step) {
    int[] places =
        gradient.length <= SAMPLES
            ? IntStream.range(0, gradient.length).toArray()
            : new SplittableRandom(2).ints(0, gradient.length).distinct().limit(SAMPLES).toArray();
    double[] slopes =
        IntStream.of(places)
            .mapToDouble(at -> difference(function, weights, input, at, step))
            .toArray();
    double scale = DoubleStream.of(slopes).map(Math::abs).max().orElse(0);
    for (int i = 0; i < places.length; i++) {
      double miss = Math.abs(gradient[places[i]] - slopes[i]) / Math.max(scale, step);
      if (Double.isNaN(error) || miss < error) continue;
      error = miss;
      worst =
          "element "
              + places[i]
              + " of input "
              + number
              + " has the gradient "
              + gradient[places[i]]
              + ", and differences give "
              + slopes[i];
    }
  }

  private static <T> double difference(
      Supplier<? extends DeviceArray<?>> function,
      double[] weights,
      DeviceArray<T> input,
      int at,
      double step) {
    DType<T> type = input.type;
    T original = input.load(at);
    double centre = type.toDouble(original);
    T above = type.fromDouble(centre + step * Math.max(1, Math.abs(centre)));
    T below = type.fromDouble(centre - step * Math.max(1, Math.abs(centre)));
    try {
      double[] high = evaluate(function, input, at, above);
      double[] low = evaluate(function, input, at, below);
      return IntStream.range(0, weights.length)
              .mapToDouble(i -> weights[i] * (high[i] - low[i]))
              .sum()
          / (type.toDouble(above) - type.toDouble(below));
    } finally {
      input.store(at, original);
    }
  }

  private static <T> double[] evaluate(
      Supplier<? extends DeviceArray<?>> function, DeviceArray<T> input, int at, T value) {
    input.store(at, value);
    try (var _ = Scope.open()) {
      return values(function.get());
    }
  }

  private static double[] values(DeviceArray<?> array) {
    if (array instanceof F64Array wide) return wide.toArray();
    float[] narrow = ((F32Array) array).toArray();
    return IntStream.range(0, narrow.length).mapToDouble(i -> narrow[i]).toArray();
  }

  private static <T> void set(DeviceArray<T> target, double[] values) {
    DType<T> type = target.type;
    target.device().forEach(values.length, i -> target.store(i, type.fromDouble(values[i])));
  }

  static void requireReal(DeviceArray<?> array) {
    if (!array.type.equals(DType.F32) && !array.type.equals(DType.F64))
      throw new IllegalArgumentException(array + " is not an array of f32 or f64");
  }

  /** The largest difference, relative to the largest slope of its input. It can be NaN. */
  public double error() {
    return error;
  }

  /** Whether the error is at most 1e-6, or 2e-2 where an array is f32. */
  public boolean passed() {
    return error <= tolerance;
  }

  /** The error, and where it is. */
  @Override
  public String toString() {
    return "Relative error " + error + ": " + worst;
  }
}
