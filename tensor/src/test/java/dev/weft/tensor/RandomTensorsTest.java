package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.BOOL;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

class RandomTensorsTest {
  private static List<Tensor> draw(Device device, long count) {
    RandomTensors random = RandomTensors.of(device, 42);
    List<Tensor> drawn = new ArrayList<>();
    for (ScalarType type : List.of(BOOL, U8, BF16, F32, COMPLEX128))
      drawn.add(random.uniform(type, count));
    drawn.addAll(List.of(random.normal(F64, count), random.integers(-3, 4, count)));
    drawn.add(random.normal(F32, count));
    Tensor.evalAll(drawn.toArray(Tensor[]::new));
    return drawn;
  }

  @OnEveryDevice
  void everyDeviceDrawsTheBitsThatTheJvmDoes(Device device) {
    List<Tensor> expected = draw(Device.of("jvm"), 101);
    List<Tensor> found = draw(device, 101);
    for (int i = 0; i < expected.size(); i++)
      assertArrayEquals(expected.get(i).toComplexArray(), found.get(i).toComplexArray());
  }

  @OnFastDevices
  void normalFloatsFollowTheirDistributionAndNotEachOther(Device device) {
    int count = 1 << 20;
    double[] x = RandomTensors.of(device, 3).normal(F32, count).toDoubleArray();
    double allowed = 4.5 / Math.sqrt(count);
    for (int lag = 1; lag <= 4; lag++) {
      double products = 0;
      double squares = 0;
      for (int i = lag; i < count; i++) {
        products += x[i] * x[i - lag];
        squares += (x[i] * x[i] - 1) * (x[i - lag] * x[i - lag] - 1) / 2;
      }
      assertEquals(0, products / count, allowed);
      assertEquals(0, squares / count, allowed);
    }
    double[] tails = {0.5, 0.158655254, 0.022750132, 0.001349898, 3.1671e-5};
    for (int k = 0; k < tails.length; k++) {
      int bound = k;
      double spread = allowed * Math.sqrt(tails[k]);
      assertEquals(tails[k], DoubleStream.of(x).filter(v -> v > bound).count() / 0x1p20, spread);
      assertEquals(tails[k], DoubleStream.of(x).filter(v -> v < -bound).count() / 0x1p20, spread);
    }
  }

  @OnEveryDevice
  void theDistributionsHaveTheirMomentsAndBounds(Device device) {
    int count = 40_000;
    List<Tensor> drawn = draw(device, count);
    double[] means = {0.5, 127.5, 0.498, 0.5, 0.5, 0, 0, 0};
    double[] deviations = {0.5, 73.9, 0.2887, 0.2887, 0.2887, 1, 2, 1};
    for (int i = 0; i < means.length; i++) {
      double mean = means[i];
      double[] values = drawn.get(i).toDoubleArray();
      double allowed = 4 * deviations[i] / Math.sqrt(count);
      assertEquals(mean, DoubleStream.of(values).sum() / count, allowed);
      assertEquals(
          deviations[i],
          Math.sqrt(DoubleStream.of(values).map(v -> (v - mean) * (v - mean)).sum() / count),
          allowed);
    }
    assertTrue(DoubleStream.of(drawn.get(2).toDoubleArray()).allMatch(v -> v >= 0 && v < 1));
    assertEquals(
        0.0455,
        DoubleStream.of(drawn.get(5).toDoubleArray()).filter(v -> Math.abs(v) > 2).count() / 4e4,
        0.004);

    long[] order = RandomTensors.of(device, 1).permutation(50).toLongArray();
    assertArrayEquals(LongStream.range(0, 50).toArray(), LongStream.of(order).sorted().toArray());
    assertFalse(Arrays.equals(LongStream.range(0, 50).toArray(), order));
  }

  /** Among a million keys, about a hundred pairs have the same high half. */
  @OnEveryDevice
  void aPermutationIsTheOrderOfRandomLongs(Device device) {
    int count = TestDevices.size(device, 1_000_000, 100);
    long[] keys = RandomTensors.of(device, 2).uniform(ScalarType.I64, count).toLongArray();
    long[] order = RandomTensors.of(device, 2).permutation(count).toLongArray();
    long[] ordered = LongStream.of(order).map(i -> keys[(int) i]).toArray();
    Arrays.sort(keys);
    assertArrayEquals(keys, ordered);
  }
}
