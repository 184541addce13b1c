package dev.weft.sparse.internal.direct;

import static dev.weft.sparse.internal.vectors.Numbers.magnitude;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a matrix or of its transpose, for judging solutions.
 *
 * @param entries where each entry is in the values, or null if they are in this order
 */
@Unchecked
public record Residuals(DevicePattern pattern, @Nullable I32Array entries) {
  /** Atomics on one word go one by one. */
  private static final int SIZES_PER_ATOMIC = 16;

  /** A row's product with a vector, and the sum of its entries' magnitudes. */
  record Sum<T>(T product, double norm) {}

  <T> Sum<T> rowTimes(DeviceArray<T> values, int row, DeviceArray<T> x) {
    DType<T> type = x.type();
    T product = type.zero();
    double norm = 0;
    int end = pattern.end(row);
    for (int entry = pattern.start(row); entry < end; entry++) {
      Kernels.unroll(4);
      T value = values.load(entries == null ? entry : entries.get(entry));
      product = type.add(product, type.multiply(value, x.load(pattern.index(entry))));
      norm += magnitude(type, value);
    }
    return new Sum<>(product, norm);
  }

  public <T> void multiply(DeviceArray<T> values, DeviceArray<T> x, DeviceArray<T> product) {
    x.device().forEach(x.length(), row -> product.store(row, rowTimes(values, row, x).product));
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
    try (I64Array largest = I64Array.zeros(device, 2L * count);
        F64Array errors = F64Array.uninitialized(device, b.shape())) {
      raise(largest.slice(count, 2L * count), b.extent(1), (k, i) -> magnitude(type, x.load(k, i)));
      device.forEach(
          count,
          b.extent(1),
          (k, row) -> {
            DeviceArray<T> own = values.select(0, values.extent(0) == 1 ? 0 : k);
            Sum<T> sum = rowTimes(own, row, x.select(0, k));
            T residual = type.subtract(b.load(k, row), sum.product);
            residuals.store(k, row, residual);
            double size = magnitude(type, residual);
            double scale = sum.norm * Double.longBitsToDouble(largest.get(count + k));
            errors.set(k, row, size == 0 ? 0 : size / (scale + magnitude(type, b.load(k, row))));
          });
      raise(largest.slice(0, count), b.extent(1), errors::get);
      return Arrays.stream(largest.toArray(), 0, count)
          .mapToDouble(Double::longBitsToDouble)
          .toArray();
    }
  }

  private interface Sizes extends Serializable {
    double get(int row, long column);
  }

  /** To the largest size of each row. Sizes compare like their bits, so a NaN is the largest. */
  private static void raise(I64Array largest, long columns, Sizes sizes) {
    long threads = Math.ceilDiv(columns, SIZES_PER_ATOMIC);
    largest
        .device()
        .forEach(
            largest.length(),
            threads,
            (k, first) -> {
              long most = 0;
              for (int i = 0; i < SIZES_PER_ATOMIC; i++) {
                Kernels.unroll();
                double size = sizes.get(k, Math.min(first + i * threads, columns - 1));
                most = Math.max(most, Double.doubleToRawLongBits(size) & Long.MAX_VALUE);
              }
              if (most > largest.getOpaque(k)) largest.atomicMax(k, most);
            });
  }
}
