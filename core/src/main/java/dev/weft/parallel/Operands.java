package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.DeviceArray;
import java.util.List;

/** The checks on the host that let the kernels of reductions, scans and selections go unchecked. */
final class Operands {
  private Operands() {}

  static void requireType(String name, DType<?> actual, DType<?> expected) {
    if (!actual.equals(expected))
      throw new IllegalArgumentException(
          "The type of the " + name + " is " + actual + ", but must be " + expected);
  }

  static void requireLength(String name, long actual, long expected) {
    if (actual != expected)
      throw new IllegalArgumentException(
          "The length of the " + name + " is " + actual + ", but must be " + expected);
  }

  static void requireArray(String name, DeviceArray<?> array, DType<?> type, long length) {
    requireType(name, array.type(), type);
    requireLength(name, array.length(), length);
  }

  /** Checks that outputs are on the inputs' device, and share no memory with them or each other. */
  static void requireApart(List<Input<?>> inputs, DeviceArray<?>... outputs) {
    for (int i = 0; i < outputs.length; i++) {
      for (int j = 0; j < i; j++) requireApart(outputs[j], outputs[i]);
      for (Input<?> input : inputs) {
        DeviceArray<?> array = input.array();
        if (array != null) requireApart(array, outputs[i]);
      }
    }
  }

  /** For an output of the input's type and length, which may be the input's own array. */
  static void requireSameOrApart(Input<?> input, DeviceArray<?> output) {
    DeviceArray<?> array = input.array();
    if (array == null) return;
    requireSameDevice(array, output);
    boolean same =
        array.address() == output.address() && array.isContiguous() == output.isContiguous();
    if (!same) requireApart(array, output);
  }

  private static void requireApart(DeviceArray<?> a, DeviceArray<?> b) {
    requireSameDevice(a, b);
    if (Math.max(a.address(), b.address()) < Math.min(solidEnd(a), solidEnd(b)))
      throw new IllegalArgumentException(
          "The arrays " + a + " and " + b + " overlap. Give the result an array of its own");
  }

  private static void requireSameDevice(DeviceArray<?> a, DeviceArray<?> b) {
    if (!a.device().equals(b.device()))
      throw new IllegalArgumentException(
          "The arrays must be on one device, but are on " + a.device() + " and " + b.device());
  }

  /** Views with gaps can interleave without sharing an element, so only their first counts. */
  private static long solidEnd(DeviceArray<?> array) {
    long elements = array.isContiguous() ? array.length() : Math.min(array.length(), 1);
    return array.address() + elements * array.type().bytes();
  }
}
