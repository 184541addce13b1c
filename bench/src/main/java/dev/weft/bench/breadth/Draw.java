package dev.weft.bench.breadth;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I64;

import dev.weft.bench.breadth.Operand.Form;
import dev.weft.tensor.ScalarType;
import java.util.List;
import java.util.SplittableRandom;

/** The random choices of one case. They depend on only the seed and the case's name. */
final class Draw {
  private static final long LEAST_ELEMENTS = 1 << 10;

  private final SplittableRandom random;
  private final boolean odd;
  private final Form form;

  /** About how many elements the main input has. */
  final long n;

  final long rows;
  final long columns;
  final int axis;

  /** A small odd number, for a window's side or a count. */
  final int k;

  /** A float of 16, 32 or 64 bits. */
  final ScalarType type;

  /** A float of 32 or 64 bits. */
  final ScalarType wide;

  /** With sizes that are divided by {@code shrink}. */
  Draw(long seed, String name, long shrink) {
    random = new SplittableRandom(seed << 32 ^ name.hashCode());
    boolean small = random.nextInt(5) == 0;
    odd = random.nextBoolean();
    form = pick(List.of(Form.PLAIN, Form.PLAIN, Form.PLAIN, Form.STRIDED, Form.TRANSPOSED));
    type = pick(List.of(F32, F32, F32, F64, F16, BF16));
    wide = type == F64 ? F64 : F32;
    axis = random.nextInt(2);
    k = pick(List.of(3, 5, 7));
    n =
        Math.max(
            LEAST_ELEMENTS, (small ? extent(1 << 12, 1 << 18) : extent(1 << 24, 1 << 25)) / shrink);
    columns = extent(8, Math.min(1 << 17, n / 16));
    rows = n / columns;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Evenly spread in its logarithm: an odd number, or else a power of two. */
  long extent(long least, long most) {
    double power = Math.log((double) least) + random.nextDouble() * Math.log((double) most / least);
    return odd ? (long) Math.exp(power) | 1 : 1L << Math.round(power / Math.log(2));
  }

  /** The side of a square of about so many elements. */
  long side(long elements) {
    long side = Math.max(16, (long) Math.sqrt((double) elements));
    return odd ? side | 1 : side / 16 * 16;
  }

  /** How many items of this size make up the input. */
  long batch(long size) {
    return Math.max(1, n / size);
  }

  /** The matrix's extent along the axis. */
  long along() {
    return axis == 0 ? rows : columns;
  }

  Operand floats(long... shape) {
    return Operand.of(type, shape);
  }

  Operand wide(long... shape) {
    return Operand.of(wide, shape);
  }

  Operand integers(long bound, long... shape) {
    return Operand.of(I64, shape).between(0, (double) bound);
  }

  Operand matrix() {
    return floats(rows, columns).as(form);
  }

  /** A batch of images with channels, as in a convolutional network. */
  Operand activations(long cost) {
    long channels = extent(8, Math.clamp(n / 256, 8, 128));
    long side = extent(8, Math.clamp(side(n / cost / channels), 8, 64));
    return floats(batch(cost * channels * side * side), channels, side, side);
  }

  /** One grey image between 0 and 1, with fewer pixels if each has a cost. */
  Operand image(long cost) {
    long width = side(n / cost);
    return wide(Math.max(16, n / cost / width), width).between(0, 1);
  }

  Operand graph(long cost) {
    long entries = Math.max(256, n / cost);
    return wide(Math.max(16, entries / extent(4, 32)), entries).as(Form.GRAPH);
  }
}
