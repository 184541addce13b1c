package dev.weft.tensor;

import java.util.Arrays;
import java.util.function.ToDoubleBiFunction;

/** Sliding windows on the host, straight from their definitions. */
final class Windows {
  private Windows() {}

  /** An element at any place, found by folding that back one border at a time. */
  static double padded(Host x, Padding padding, long... place) {
    long[] inside = place.clone();
    for (int axis = 0; axis < inside.length; axis++) {
      long last = x.shape[axis] - 1;
      for (long i = inside[axis]; i < 0 || i > last; inside[axis] = i) {
        if (padding == Padding.ZERO) return 0;
        i =
            switch (padding) {
              case WRAP -> i < 0 ? i + last + 1 : i - last - 1;
              case SYMMETRIC -> i < 0 ? -1 - i : 2 * last + 1 - i;
              case REFLECT -> last == 0 ? 0 : i < 0 ? -i : 2 * last - i;
              default -> i < 0 ? 0 : last;
            };
      }
    }
    return x.at(inside);
  }

  /** A function of each result's place and of its window's elements in row-major order. */
  static Host slide(
      Host x,
      long[] window,
      OutputSize size,
      Padding padding,
      ToDoubleBiFunction<long[], double[]> function) {
    int first = x.shape.length - window.length;
    long[] shape = x.shape.clone();
    long[] shift = new long[window.length];
    for (int i = 0; i < window.length; i++) {
      if (size == OutputSize.FULL) shape[first + i] += window[i] - 1;
      if (size == OutputSize.VALID)
        shape[first + i] = Math.max(0, shape[first + i] - window[i] + 1);
      shift[i] =
          size == OutputSize.SAME ? window[i] / 2 : size == OutputSize.FULL ? window[i] - 1 : 0;
    }
    return Host.of(
        shape,
        place -> {
          long[] at = place.clone();
          Host elements =
              Host.of(
                  window,
                  offset -> {
                    for (int i = 0; i < offset.length; i++)
                      at[first + i] = place[first + i] + offset[i] - shift[i];
                    return padded(x, padding, at);
                  });
          return function.applyAsDouble(place, elements.values);
        });
  }

  static Host convolve(Host x, Host weights, OutputSize size, Padding padding) {
    return slide(
        x, weights.shape, size, padding, (_, window) -> reversedDot(window, weights.values));
  }

  static double reversedDot(double[] window, double[] weights) {
    double sum = 0;
    for (int i = 0; i < window.length; i++) sum += window[i] * weights[weights.length - 1 - i];
    return sum;
  }

  static Host rank(Host x, int rank, Padding padding, long... window) {
    return slide(
        x,
        window,
        OutputSize.SAME,
        padding,
        (_, elements) -> {
          Arrays.sort(elements);
          return Double.isNaN(elements[elements.length - 1]) ? Double.NaN : elements[rank];
        });
  }
}
