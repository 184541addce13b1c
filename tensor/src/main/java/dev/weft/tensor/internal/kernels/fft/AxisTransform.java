package dev.weft.tensor.internal.kernels.fft;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.fft.Pass.Side;
import dev.weft.tensor.internal.kernels.fft.Signals.Form;

/**
 * Unscaled transforms along the middle axis of {@code [outer, length, inner]}. A long one is two
 * passes of short ones, and one with a large prime factor is a convolution. The caller has a scope.
 */
public final class AxisTransform {
  /** The tables of longer ones would take too much memory. */
  public static final int MAX_LENGTH = 1 << 22;

  /** With fewer neighbours, most lanes would be idle. */
  public static final int FEW_LINES = Tuning.VECTOR / 2;

  private final Tables tables;
  private final int outer;
  private final int length;
  private final int inner;

  /** The type is that of the real parts. */
  public AxisTransform(Device device, DType<Object> type, int outer, int length, int inner) {
    tables = new Tables(device, type);
    this.outer = outer;
    this.length = length;
    this.inner = inner;
  }

  /**
   * Either array can be real or complex, and they can be the same one.
   *
   * @param half whether the spectrum has only its first {@code length / 2 + 1} places
   * @param scale multiplies the input
   */
  public void run(
      DeviceArray<?> input, DeviceArray<?> output, boolean inverse, boolean half, double scale) {
    Form form = half && inverse ? Form.MIRRORED : formOf(input);
    Signals from = Signals.of(form, input, tables.type(), length).scaled(scale);
    int kept = half && !inverse ? length / 2 + 1 : length;
    Signals to = Signals.of(formOf(output), output, tables.type(), kept);
    // The inverse is the forward transform between conjugates.
    if (inverse) forward(from.conjugate(), to.conjugate());
    else forward(from, to);
  }

  private static Form formOf(DeviceArray<?> array) {
    return array.type().isComplex() ? Form.COMPLEX : Form.REAL;
  }

  private void forward(Signals from, Signals to) {
    if (!Butterflies.suit(length)) {
      convolve(from, to);
      return;
    }
    boolean fits = 2L * length * tables.type().bytes() <= Pass.MAX_LINE_BYTES;
    boolean fillsLanes = inner > 1 || outer >= FEW_LINES || length < FEW_LINES * FEW_LINES;
    int rows = fits && fillsLanes ? 1 : (int) Math.sqrt(length);
    while (length % rows != 0) rows--;
    if (rows == 1) {
      pass(length, new Side(from, false), new Side(to, false));
      return;
    }
    // As a matrix, a signal is transformed down its columns, twiddled, and then along its rows.
    int columns = length / rows;
    DeviceArray<Object> twiddles =
        tables.roots("twiddles", length, rows, length, j -> (long) (j / columns) * (j % columns));
    try (DeviceArray<Object> room = room()) {
      Signals between = complex(room);
      pass(rows, new Side(from, true), new Side(between.times(twiddles), true));
      pass(columns, new Side(between, false), new Side(to, true));
    }
  }

  private void pass(int points, Side from, Side to) {
    new Pass(Butterflies.of(tables, points), from, to, outer, length / points, inner).launch();
  }

  /** Bluestein's way: between two products with a chirp, it is a convolution with its conjugate. */
  private void convolve(Signals from, Signals to) {
    int power = Integer.highestOneBit(4 * length - 3);
    int padded = power / 4 * 3 >= 2 * length - 1 ? power / 4 * 3 : power;
    AxisTransform longer = new AxisTransform(tables.device(), tables.type(), outer, padded, inner);
    DeviceArray<Object> filter = tables.get("filter", length, 0, () -> filter(padded));
    try (DeviceArray<Object> room = longer.room()) {
      Signals spectrum = longer.complex(room);
      longer.forward(from.times(chirp(1)), spectrum);
      longer.forward(spectrum.conjugate().times(filter), to.conjugate().times(chirp(-1)));
    }
  }

  private DeviceArray<Object> chirp(int sign) {
    return tables.roots("chirp", length, sign, 2L * length, j -> (long) sign * j * j);
  }

  /** The conjugate spectrum of that convolution's weights, with the scale of its inverse. */
  private DeviceArray<Object> filter(int padded) {
    Device device = tables.device();
    DType<Object> type = tables.type();
    AxisTransform one = new AxisTransform(device, type, 1, padded, 1);
    DeviceArray<Object> chirp = chirp(-1);
    DeviceArray<Object> weights = one.room();
    int n = length;
    device.forEach(
        padded,
        j -> {
          int distance = Math.min(j, padded - j);
          (distance < n ? Pair.load(chirp, distance, n) : Pair.zero(type))
              .store(weights, 2L * j, 1);
        });
    one.forward(one.complex(weights), one.complex(weights).scaled(1.0 / padded).conjugate());
    DeviceArray<Object> filter = one.room();
    device.forEach(padded, j -> Pair.load(weights, 2L * j, 1).store(filter, j, padded));
    return filter;
  }

  private DeviceArray<Object> room() {
    return DeviceArray.uninitialized(tables.device(), tables.type(), 2L * outer * length * inner);
  }

  private Signals complex(DeviceArray<Object> room) {
    return Signals.of(Form.COMPLEX, room, tables.type(), length);
  }
}
