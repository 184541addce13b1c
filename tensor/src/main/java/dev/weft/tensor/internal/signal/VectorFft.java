package dev.weft.tensor.internal.signal;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.fft.AxisTransform;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.vendor.Transform.Kind;
import java.util.Arrays;

/** A transform in the vectors of a CPU, over one axis after another and where they lie. */
final class VectorFft {
  private VectorFft() {}

  /** For a signal with this shape. */
  static boolean suits(Device device, long[] signal, int first, int end) {
    return Tuning.hasVectorsOutsideGraph(device)
        && !Derivatives.inForwardMode(device)
        && Extents.size(signal) < 1 << 29
        && Arrays.stream(signal, first, end).allMatch(n -> n <= AxisTransform.MAX_LENGTH);
  }

  /**
   * Transforms the axes from the first to before the end. The caller has a scope.
   *
   * @param scale multiplies the input, which may be real for any kind that takes a whole signal
   */
  static void run(
      Kind kind,
      long[] signal,
      int first,
      int end,
      double scale,
      DeviceArray<Object> input,
      DeviceArray<Object> output) {
    boolean half = kind == Kind.FROM_REAL || kind == Kind.TO_REAL;
    boolean inverse = kind == Kind.INVERSE || kind == Kind.TO_REAL;
    int last = end - 1;
    long[] spectrum = half ? Extents.with(signal, last, signal[last] / 2 + 1) : signal;
    DType<Object> type = ElementType.of(output.type()).real().boxes();
    DeviceArray<Object> from = input;
    for (int step = 0; step < end - first; step++) {
      // The real axis comes first on the way there, and last on the way back.
      int axis = kind == Kind.TO_REAL ? first + step : last - step;
      DeviceArray<Object> to =
          kind != Kind.TO_REAL || axis == last
              ? output
              : step > 0
                  ? from
                  : DeviceArray.uninitialized(input.device(), input.type(), input.length());
      new AxisTransform(
              input.device(),
              type,
              (int) Extents.size(spectrum, 0, axis),
              (int) signal[axis],
              (int) Extents.size(spectrum, axis + 1, spectrum.length))
          .run(from, to, inverse, half && axis == last, step == 0 ? scale : 1);
      from = to;
    }
  }
}
