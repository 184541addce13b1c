package dev.weft.tensor;

import dev.weft.Complex128;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.IndexFn;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.UserFunctions;

/** Makes tensors. All are lazy, so they take no memory while they only feed other operations. */
public final class Tensors {
  private Tensors() {}

  /** Zeros in this shape. With no shape it is a single number, without axes. */
  public static Tensor zeros(Device device, ScalarType type, long... shape) {
    return new Tensor(CreationOps.zeros(device, type.element, shape));
  }

  /** Ones in this shape. */
  public static Tensor ones(Device device, ScalarType type, long... shape) {
    return new Tensor(CreationOps.ones(device, type.element, shape));
  }

  /**
   * One value everywhere. A {@code BigInteger} gives a u64 past the range of {@code long}.
   *
   * @throws IllegalArgumentException if it is outside the range of an integer type
   */
  public static Tensor full(Device device, ScalarType type, Number value, long... shape) {
    return new Tensor(CreationOps.full(device, type.element, value, shape));
  }

  /** One complex value everywhere, in a complex type. */
  public static Tensor full(Device device, ScalarType type, Complex128 value, long... shape) {
    return new Tensor(CreationOps.full(device, type.element, value, shape));
  }

  /** The vector of the i64 numbers from 0 to {@code count - 1}. */
  public static Tensor range(Device device, long count) {
    return new Tensor(CreationOps.range(device, count));
  }

  /**
   * The vector of the i64 numbers {@code from}, {@code from + step} and so on, which stops before
   * {@code to}.
   *
   * @throws IllegalArgumentException if the step is 0
   */
  public static Tensor range(Device device, long from, long to, long step) {
    return new Tensor(CreationOps.range(device, from, to, step));
  }

  /** Evenly spaced f64 numbers from {@code first} to {@code last}, both included. */
  public static Tensor linspace(Device device, double first, double last, long count) {
    return new Tensor(CreationOps.linspace(device, first, last, count));
  }

  /** A matrix {@code [rows, columns]} with ones on its diagonal, and zeros elsewhere. */
  public static Tensor identity(Device device, ScalarType type, long rows, long columns) {
    return new Tensor(CreationOps.identity(device, type.element, rows, columns));
  }

  /**
   * A function of each element's row-major index, which is a kernel's code as in {@link
   * Elementwise#map}.
   */
  public static <T> Tensor generate(
      Device device, DType<T> type, IndexFn<T> element, long... shape) {
    return Tensor.calling(UserFunctions.generate(device, type, element, shape));
  }
}
