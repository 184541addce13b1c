package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.DeviceArray;
import java.util.Arrays;

/** The checks on the host that let the sorting kernels go unchecked. */
final class SortArguments {
  private SortArguments() {}

  static void requireSameShape(DeviceArray<?> first, DeviceArray<?> second) {
    Operands.requireSameDevice(first, second);
    if (!Arrays.equals(first.shape(), second.shape()))
      throw new IllegalArgumentException(first + " and " + second + " must have the same shape");
  }

  static void requireSameType(DeviceArray<?> first, DeviceArray<?> second) {
    if (!first.type().equals(second.type()))
      throw new IllegalArgumentException(first + " and " + second + " must have the same type");
  }

  static void requireNumbers(String role, DType<?> type) {
    if (!type.isFloatingPoint() && !type.accumulator().equals(DType.I64))
      throw new IllegalArgumentException(role + " must be integers or floats, not " + type);
  }

  /** Requires an array of i32 or i64 that can hold numbers up to {@code greatest}. */
  static void requireIndices(String role, DeviceArray<?> array, long greatest) {
    if (array.type().equals(DType.I64)) return;
    if (!array.type().equals(DType.I32))
      throw new IllegalArgumentException(
          "The " + role + " must be i32 or i64, not " + array.type());
    if (greatest > Integer.MAX_VALUE)
      throw new IllegalArgumentException("The " + role + " must be i64 to hold " + greatest);
  }
}
