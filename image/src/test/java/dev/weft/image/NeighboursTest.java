package dev.weft.image;

import static dev.weft.image.Distance.HAMMING;
import static dev.weft.image.Distance.MANHATTAN;
import static dev.weft.image.Distance.SQUARED_EUCLIDEAN;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Device;
import dev.weft.tensor.Index;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;

/** Searches that pass over most points give the bits of one that measures and sorts them all. */
class NeighboursTest {
  private final Random random = new Random(1);

  /** An element is a function of its row's number and of a normal number. */
  private Tensor vectors(
      Device device, ScalarType type, int rows, int length, DoubleBinaryOperator element) {
    Pixels values =
        Pixels.of(rows, length, (i, _) -> element.applyAsDouble(i, random.nextGaussian()));
    return values.on(device, type);
  }

  private void check(
      Device device,
      ScalarType type,
      Distance distance,
      int length,
      int k,
      DoubleBinaryOperator element) {
    int count = Math.max(256 * k, TestDevices.size(device, 4000, 0)) + 7;
    int rows = TestDevices.size(device, 130, 65);
    Tensor queries = vectors(device, type, rows, length, element);
    Tensor points = vectors(device, type, count, length, element);
    // The bounds of 100 queries fit at a time.
    Neighbours found = Neighbours.of(queries, points, k, distance, 100 * Math.ceilDiv(count, 32));
    Neighbours all = Neighbours.of(queries, points, Math.max(k, count / 100), distance);
    Index[] first = {Index.all(), Index.to(k)};
    assertArrayEquals(all.indices().get(first).toLongArray(), found.indices().toLongArray());
    assertArrayEquals(
        all.distances().get(first).toDoubleArray(), found.distances().toDoubleArray());
  }

  @OnEveryDevice
  void scatteredPoints(Device device) {
    check(
        device,
        F32,
        SQUARED_EUCLIDEAN,
        TestDevices.size(device, 128, 17),
        TestDevices.size(device, 10, 1),
        (_, x) -> x + 100);
  }

  @OnEveryDevice
  void tiesGoToTheFirst(Device device) {
    check(device, U8, HAMMING, 2, TestDevices.size(device, 10, 1), (_, x) -> Math.abs(40 * x));
    check(device, F32, MANHATTAN, 3, 1, (_, x) -> Math.rint(x));
  }

  @OnFastDevices
  void duplicatesAndTightClustersFarApart(Device device) {
    check(device, F32, SQUARED_EUCLIDEAN, 70, 5, (i, _) -> i % 11);
    check(device, F32, SQUARED_EUCLIDEAN, 70, 5, (i, x) -> 1e4 * (i % 3) + x);
    check(device, F64, SQUARED_EUCLIDEAN, 20, 5, (i, x) -> 1e12 * (i % 200) + x);
  }

  @OnFastDevices
  void roundingErrorsThatAllPointOneWay(Device device) {
    // Each element is almost half a step of bf16 above 1, and the centre is zero.
    check(
        device,
        F32,
        SQUARED_EUCLIDEAN,
        64,
        3,
        (i, x) -> i % 50 != 1 ? 0 : 1 + 0x1p-8 - 1e-5 * Math.abs(x));
  }

  @OnFastDevices
  void specialValuesAndExtremeScales(Device device) {
    double[] odd = {Double.NaN, Double.POSITIVE_INFINITY, 1e30, 3e18, 1e-30};
    check(device, F32, SQUARED_EUCLIDEAN, 70, 5, (i, x) -> i < 20 ? x * odd[(int) i % 5] : x);
    check(device, F32, SQUARED_EUCLIDEAN, 70, 5, (i, x) -> Math.scalb(x, (int) i % 240 - 120));
    check(device, F32, MANHATTAN, 3, 5, (i, x) -> i % 3000 < 2 ? x : Double.NaN);
  }

  @OnFastDevices
  void manyNeighbours(Device device) {
    check(device, F32, SQUARED_EUCLIDEAN, 24, 40, (_, x) -> x);
  }
}
