package dev.weft.sparse.internal.direct;

import static dev.weft.sparse.internal.vectors.Numbers.magnitude;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a matrix or of its transpose, for judging solutions.
 *
 * @param entries where each entry is in the values, or null if they are in this order
 */
@Unchecked
public record Residuals(DevicePattern pattern, @Nullable I32Array entries) {
  /** A row's product with a vector, and the sum of its entries' magnitudes. */
  record Sum<T>(T product, double norm) {}

  <T> Sum<T> rowTimes(DeviceArray<T> values, int row, DeviceArray<T> x) {
    DType<T> type = x.type();
    T product = type.zero();
    double norm = 0;
    int end = pattern.end(row);
    for (int entry = pattern.start(row); entry < end; entry++) {
      T value = values.load(entries == null ? entry : entries.get(entry));
      product = type.add(product, type.multiply(value, x.load(pattern.index(entry))));
      norm += magnitude(type, value);
    }
    return new Sum<>(product, norm);
  }

  /**
   * Stores b - A x for each row of b, and waits for the backward errors: the largest, over the rows
   * i of A, of |r_i| / (‖A_i‖₁ ‖x‖∞ + |b_i|). No scaling of the rows can hide a bad one.
   */
  public <T> double[] measure(
      DeviceArray<T> values, DeviceArray<T> b, DeviceArray<T> x, DeviceArray<T> residuals) {
    Device device = b.device();
    DType<T> type = b.type();
    int count = (int) b.extent(0);
    try (I64Array largest = I64Array.zeros(device, 2L * count)) {
      device.forEach(
          count, b.extent(1), (k, i) -> raise(largest, count + k, magnitude(type, x.load(k, i))));
      device.forEach(
          count,
          b.extent(1),
          (k, row) -> {
            DeviceArray<T> own = values.select(0, values.extent(0) == 1 ? 0 : k);
            Sum<T> sum = rowTimes(own, row, x.select(0, k));
            T residual = type.subtract(b.load(k, row), sum.product);
            residuals.store(k, row, residual);
            double size = magnitude(type, residual);
            double scale = sum.norm * Double.longBitsToDouble(largest.getOpaque(count + k));
            if (size != 0) raise(largest, k, size / (scale + magnitude(type, b.load(k, row))));
          });
      return Arrays.stream(largest.toArray(), 0, count)
          .mapToDouble(Double::longBitsToDouble)
          .toArray();
    }
  }

  /** Sizes compare like their bits, and that way a NaN is the largest. */
  private static void raise(I64Array largest, int index, double size) {
    long bits = Double.doubleToRawLongBits(size) & Long.MAX_VALUE;
    if (bits > largest.getOpaque(index)) largest.atomicMax(index, bits);
  }
}
