package dev.weft.tensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.Tape;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** An attention of random operands, checked against its definition in plain loops. */
final class AttentionCase {
  private final Device device;
  private final ScalarType type;
  private final Host q;
  private final Host k;
  private final Host v;
  private final Host seed;
  private AttentionOptions options = AttentionOptions.defaults();
  private double scale;
  private Host bias = new Host(new long[] {1, 1, 1, 1}, new double[1]);

  AttentionCase(
      Device device,
      ScalarType type,
      int batch,
      int heads,
      int keyHeads,
      int queries,
      int keys,
      int... sizes) {
    this.device = device;
    this.type = type;
    q = random(1, batch, heads, queries, sizes[0]);
    k = random(2, batch, keyHeads, keys, sizes[0]);
    v = random(3, batch, keyHeads, keys, sizes[sizes.length - 1]);
    seed = random(4, batch, heads, queries, sizes[sizes.length - 1]);
    scale = 1 / Math.sqrt(sizes[0]);
  }

  /** With all the digits of the type. */
  private Host random(long start, long... shape) {
    Random random = new Random(start);
    return Host.from(tensor(Host.of(shape, _ -> random.nextDouble(-2, 2))));
  }

  static Tensor tensor(Device device, ScalarType type, Host x) {
    return Tensor.of(device, x.values, x.shape).cast(type).eval();
  }

  AttentionCase causal() {
    options = options.withCausal(true);
    return this;
  }

  AttentionCase scaled(double by) {
    scale = by;
    options = options.withScale(by);
    return this;
  }

  /**
   * It hides a third of the keys, all of every fifth row, and the first half of the rows after
   * those. Floats also have rows of one huge value, which swallows the scores.
   */
  AttentionCase masked(ScalarType maskType, long... shape) {
    Random random = new Random(5);
    boolean adds = maskType != ScalarType.BOOL;
    int last = shape.length - 1;
    Host entries =
        Host.of(
            shape,
            at -> {
              long kind = at[last - 1] % 5;
              if (kind == 4 && adds) return -0x1p127;
              boolean hidden = kind == 2 || (kind == 3 && at[last] < shape[last] / 2);
              if (hidden || random.nextInt(3) == 0) return Double.NEGATIVE_INFINITY;
              return adds ? random.nextInt(32) / 8.0 : 0;
            });
    long[] four = {1, 1, 1, 1};
    System.arraycopy(shape, 0, four, 4 - shape.length, shape.length);
    bias = new Host(four, entries.values);
    options =
        options.withMask(
            tensor(device, maskType, adds ? entries : entries.map(x -> x == 0 ? 1 : 0)));
    return this;
  }

  void checkResult() {
    compare(0, expected(), Attention.of(tensor(q), tensor(k), tensor(v), options));
  }

  void check() {
    check(List.of(tensor(q), tensor(k), tensor(v)));
  }

  void checkWithMask() {
    check(List.of(tensor(q), tensor(k), tensor(v), options.mask));
  }

  private void check(List<Tensor> operands) {
    double[][] expected = expected();
    List<Tensor> found = run(operands);
    for (int i = 0; i < found.size(); i++) compare(i, expected, found.get(i));
    if (!TestDevices.isFast(device)) return;
    List<Tensor> again = run(operands);
    for (int i = 0; i < found.size(); i++)
      assertArrayEquals(found.get(i).toDoubleArray(), again.get(i).toDoubleArray());
  }

  /** The result, and then the gradients. */
  private List<Tensor> run(List<Tensor> operands) {
    try (Tape tape = Tape.open(device)) {
      Gradients.watch(tape, operands.toArray(Tensor[]::new));
      Tensor y = Attention.of(operands.get(0), operands.get(1), operands.get(2), options);
      Gradients.backward(tape, y.multiply(tensor(seed)));
      return Stream.concat(Stream.of(y), operands.stream().map(x -> Gradients.of(tape, x)))
          .toList();
    }
  }

  private void compare(int which, double[][] expected, Tensor found) {
    if (which == 0) assertArrayEquals(seed.shape, found.shape());
    assertEquals(type, found.type());
    double precision =
        switch (type) {
          case BF16 -> 0x1p-6;
          case F16 -> 0x1p-9;
          case F32 -> 0x1p-17;
          default -> 0x1p-45;
        };
    double largest = DoubleStream.of(expected[which]).map(Math::abs).max().orElseThrow();
    assertArrayEquals(
        expected[which],
        found.toDoubleArray(),
        precision * largest,
        List.of("result", "queries", "keys", "values", "mask").get(which)
            + " of "
            + type
            + Arrays.toString(q.shape));
  }

  private Tensor tensor(Host x) {
    return tensor(device, type, x);
  }

  private double[][] expected() {
    double[][] all =
        Stream.of(seed, q, k, v, bias)
            .map(x -> new double[x.values.length])
            .toArray(double[][]::new);
    for (int row = 0; row < q.values.length / q.shape[3]; row++) addRow(row, all);
    return all;
  }

  private void addRow(int row, double[][] all) {
    int queries = (int) q.shape[2];
    int keys = (int) k.shape[2];
    int size = (int) k.shape[3];
    int width = (int) v.shape[3];
    int firstKey = (int) (row / queries / (q.shape[1] / k.shape[1]) * keys);
    long[] place = {row / queries / q.shape[1], row / queries % q.shape[1], row % queries};
    long maskRow = 0;
    for (int axis = 0; axis < 3; axis++)
      maskRow = maskRow * bias.shape[axis] + place[axis] % bias.shape[axis];
    int maskKeys = (int) bias.shape[3];
    int firstEntry = (int) maskRow * maskKeys;
    double[] weights =
        new double[options.causal ? Math.max(0, row % queries + 1 + keys - queries) : keys];
    Arrays.setAll(
        weights,
        j -> scale * dot(q, row, k, firstKey + j) + bias.values[firstEntry + j % maskKeys]);
    double top = DoubleStream.of(weights).max().orElse(Double.NEGATIVE_INFINITY);
    if (top == Double.NEGATIVE_INFINITY) return;
    double total = DoubleStream.of(weights).map(score -> Math.exp(score - top)).sum();
    double mean = 0;
    for (int j = 0; j < weights.length; j++) {
      weights[j] = Math.exp(weights[j] - top) / total;
      mean += weights[j] * dot(seed, row, v, firstKey + j);
    }
    for (int j = 0; j < weights.length; j++) {
      int key = firstKey + j;
      double slope = weights[j] * (dot(seed, row, v, key) - mean);
      all[4][firstEntry + j % maskKeys] += slope;
      for (int c = 0; c < size; c++) {
        all[1][row * size + c] += scale * slope * k.values[key * size + c];
        all[2][key * size + c] += scale * slope * q.values[row * size + c];
      }
      for (int c = 0; c < width; c++) {
        all[0][row * width + c] += weights[j] * v.values[key * width + c];
        all[3][key * width + c] += weights[j] * seed.values[row * width + c];
      }
    }
  }

  private static double dot(Host a, int i, Host b, int j) {
    int size = (int) a.shape[3];
    double sum = 0;
    for (int c = 0; c < size; c++) sum += a.values[i * size + c] * b.values[j * size + c];
    return sum;
  }
}
