package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.I8Array;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

class ReductionsTest {
  private static final double NAN = Double.NaN;
  private static final double INF = Double.POSITIVE_INFINITY;

  private static double reduce(Reduction reduction, double[] line) {
    DoubleStream values = DoubleStream.of(line);
    return switch (reduction) {
      case SUM -> values.sum();
      case PRODUCT -> values.reduce(1, (a, b) -> a * b);
      case MIN -> values.min().orElse(INF);
      case MAX -> values.max().orElse(-INF);
      case ALL -> values.allMatch(v -> v != 0) ? 1 : 0;
      case ANY -> values.anyMatch(v -> v != 0) ? 1 : 0;
      case COUNT -> (double) values.filter(v -> v != 0).count();
    };
  }

  private static double[] running(Reduction reduction, double[] line, int own) {
    return IntStream.range(0, line.length)
        .mapToDouble(i -> reduce(reduction, Arrays.copyOf(line, i + own)))
        .toArray();
  }

  private static double firstBest(double[] line, Reduction reduction) {
    double best = reduce(reduction, line);
    return IntStream.range(0, line.length)
        .filter(i -> line[i] == best || Double.isNaN(line[i]))
        .findFirst()
        .orElseThrow();
  }

  @OnEveryDevice
  void everyTypeIsSummedAndCompared(Device device) {
    for (ScalarType type : Host.TYPES) {
      Host host = Host.digits(type, 7, 3);
      Tensor x = host.strided(device, type);
      host.reduce(0, line -> reduce(Reduction.SUM, line)).assertIs(x.sum(0));
      if (type.isComplex()) continue;
      host.reduce(0, line -> reduce(Reduction.MIN, line)).assertIs(x.min(0));
      host.reduce(0, line -> firstBest(line, Reduction.MAX)).assertIs(Reductions.argMax(x, 0));
    }
  }

  @OnEveryDevice
  void everyReductionTakesOddEmptyAndNaNInput(Device device) {
    Host odd = Host.signed(1, 5, 3);
    odd.values[4] = NAN;
    odd.values[6] = 0;
    for (Reduction reduction : Reduction.values()) {
      for (Host host :
          List.of(odd, Host.signed(1, 1, 2), Host.signed(1, 4, 0), Host.signed(1, 0, 2))) {
        Tensor x = host.on(device, F64);
        if (host.shape[0] == 0 && (reduction == Reduction.MIN || reduction == Reduction.MAX))
          Host.refuses(() -> Reductions.reduce(x, reduction, 0), "no element", "f64[0, 2]");
        else
          host.reduce(0, line -> reduce(reduction, line))
              .assertIs(Reductions.reduce(x, reduction, 0));
      }
    }
  }

  @OnEveryDevice
  void everyScheduleCoversItsLines(Device device) {
    for (long[] shape :
        List.of(
            shape(3, 4099, 1),
            shape(2, 131, 3),
            shape(9, 33, 1),
            shape(5, 3, 1),
            shape(1, 700, 1))) {
      Host host = Host.signed(2, shape);
      host.reduce(1, line -> reduce(Reduction.SUM, line)).assertIs(host.on(device, F32).sum(1));
    }
    Host cube = Host.signed(3, 3, 4, 5);
    Host expected =
        cube.reduce(2, line -> reduce(Reduction.SUM, line))
            .reduce(0, line -> reduce(Reduction.SUM, line));
    expected.assertIs(cube.on(device, F32).sum(-1, 0));
  }

  @OnEveryDevice
  void theFirstNaNWinsAndTheIndexIsInRange(Device device) {
    Tensor x =
        Tensor.of(
            device,
            new float[] {
              1, Float.NaN, 5, 0.1f, Float.NaN, Float.NaN, Float.NaN, Float.NaN, 2, 0f, -0f, 0f
            },
            3,
            4);
    Indexed least = Reductions.minWithIndex(x, 1);
    Host.vector(NAN, NAN, 0).assertIs(least.values());
    Host.vector(1, 0, 1).assertIs(least.indices());
    assertEquals(1, Reductions.argMin(x).longValue());
  }

  @OnEveryDevice
  void nansCanBeSkippedAndLinesCutShort(Device device) {
    Tensor x =
        new Host(shape(3, 3), new double[] {1, NAN, 5, NAN, NAN, NAN, -2, -3, 4}).on(device, F32);
    Host.vector(6, 0, -1).assertIs(Reductions.reduceSkippingNaN(x, Reduction.SUM, 1));
    Host.vector(5, NAN, 4).assertIs(Reductions.reduceSkippingNaN(x, Reduction.MAX, 1));
    Tensor lengths = Tensor.of(device, new int[] {1, 0, 2});
    Host.vector(1, 1, 6).assertIs(Reductions.ragged(x, lengths, Reduction.PRODUCT, 1));
    Indexed greatest =
        Reductions.raggedMaxWithIndex(x, lengths.add(Tensor.of(device, new int[] {0, 0, 9})), 1);
    Host.vector(1, -INF, 4).assertIs(greatest.values());
    Host.vector(0, 0, 2).assertIs(greatest.indices());
  }

  @OnEveryDevice
  void manyRowsAreScannedSideBySide(Device device) {
    for (int length : new int[] {131, 132}) {
      Host host = Host.signed(4, 16L * device.capabilities().multiprocessors() + 1, length);
      Tensor x = host.on(device, F32);
      host.mapLines(1, line -> running(Reduction.SUM, line, 1)).assertIs(Scans.cumulativeSum(x, 1));
      host.mapLines(1, line -> running(Reduction.MAX, line, 0))
          .assertIs(Scans.exclusive(x, Reduction.MAX, 1));
    }
  }

  @OnFastDevices
  void runningSumsOfLongRowsStayAccurate(Device device) {
    long rows = 4L * device.capabilities().multiprocessors() + 1;
    int length = 40_001;
    Tensor x = Tensors.full(device, F32, 0.1, rows, length).eval();
    Index last = Index.at(-1);
    Host.of(shape(length), p -> (p[0] + 1.0) * 0.1f)
        .assertNear(Scans.cumulativeSum(x, 1).get(last), 1e-5, "inclusive");
    Host.of(shape(length), p -> (double) p[0] * 0.1f)
        .assertNear(Scans.exclusive(x, Reduction.SUM, 1).get(last), 1e-5, "exclusive");
  }

  @OnEveryDevice
  void rowsOfSeveralRunsAreReducedInBundles(Device device) {
    Host host = Host.signed(4, 3, 4096 + 132);
    Tensor x = host.on(device, F32);
    host.reduce(1, line -> reduce(Reduction.SUM, line)).assertIs(x.sum(1));
    host.reduce(1, line -> firstBest(line, Reduction.MAX)).assertIs(Reductions.argMax(x, 1));
  }

  /** In f16 itself, a count would stop at 2,048. */
  @OnEveryDevice
  void runningSumsOfHalvesAreRoundedOnlyWhenStored(Device device) {
    long many = 16L * device.capabilities().multiprocessors();
    for (long[] shape :
        List.of(shape(1, 2600, 1), shape(2, 2600, 1), shape(1, 2600, 2), shape(many, 2600, 1))) {
      Tensor sums = Scans.cumulativeSum(Tensors.ones(device, F16, shape), 1);
      assertEquals(F16, sums.type());
      float[] found = sums.toFloatArray();
      for (int i = 0; i < found.length; i++) {
        float count = (float) (i / shape[2] % shape[1] + 1);
        assertEquals(Float.float16ToFloat(Float.floatToFloat16(count)), found[i]);
      }
    }
  }

  @OnEveryDevice
  void scansAgreeWithReductionsOfPrefixes(Device device) {
    for (long[] shape :
        List.of(
            shape(1, 77, 1), shape(3, 21, 1), shape(3, 5, 1), shape(2, 259, 3), shape(2, 0, 1))) {
      Host host = Host.signed(4, shape);
      Tensor x = host.on(device, F32);
      host.mapLines(1, line -> running(Reduction.SUM, line, 1)).assertIs(Scans.cumulativeSum(x, 1));
      host.mapLines(1, line -> running(Reduction.MAX, line, 0))
          .assertIs(Scans.exclusive(x, Reduction.MAX, 1));
    }
    Tensor bytes = Host.vector(200, 100, 1, 7).on(device, U8);
    Host.vector(200, 300, 301, 308).assertIs(Scans.cumulativeSum(bytes, 0));
    Host.vector(1, 105).assertIs(Scans.difference(bytes, 2, 0));
  }

  @OnEveryDevice
  void runsOfKeysEndWithTheirRow(Device device) {
    Tensor keys = Tensor.of(device, new int[] {7, 7, 2, 7, 7});
    Tensor values = Tensors.range(device, 10).reshape(2, 5);
    Host.vector(0, 1, 2, 3, 7, 5, 11, 7, 8, 17)
        .assertIs(Scans.byKey(keys, values, Reduction.SUM).flatten());
    Host.vector(0, 0, 0, 0, 3, 0, 5, 0, 0, 8)
        .assertIs(Scans.exclusiveByKey(keys, values, Reduction.SUM).flatten());
    Keyed totals = Reductions.byKey(keys, values, Reduction.SUM);
    Host.vector(7, 2, 7).assertIs(totals.keys());
    new Host(shape(2, 3), new double[] {1, 2, 7, 11, 7, 17}).assertIs(totals.values());
  }

  @OnEveryDevice
  void allTrueBytesAreOneKey(Device device) {
    Tensor keys = Tensor.of(I8Array.of(device, new byte[] {-1, 1, 2, 0}), ScalarType.BOOL);
    Tensor values = Tensors.range(device, 4);
    Host.vector(0, 1, 3, 3).assertIs(Scans.byKey(keys, values, Reduction.SUM));
    Host.vector(3, 3).assertIs(Reductions.byKey(keys, values, Reduction.SUM).values());
  }

  @OnEveryDevice
  void softmaxHoldsRowsOfEveryLength(Device device) {
    for (long length : new long[] {1, 37, 68, 520, 8193})
      assertSoftmax(device, F32, Host.signed(length, 3, length), 1);
  }

  @OnEveryDevice
  void softmaxTakesEveryFloatAndAxis(Device device) {
    for (ScalarType type : List.of(BF16, F64))
      assertSoftmax(device, type, Host.signed(1, 2, 4100), 1);
    assertSoftmax(device, F16, Host.signed(1, 5, 3), 0);
    Tensor x =
        new Host(shape(3, 2), new double[] {1000, 1000, -INF, -2000, NAN, 0}).on(device, F32);
    double half = Math.log(0.5);
    Host.vector(half, half, -INF, 0, NAN, NAN)
        .assertNear(Reductions.logSoftmax(x, 1).flatten(), "");
    Host.vector(1000 - half, -2000, NAN).assertNear(Reductions.logSumExp(x, 1), "");
  }

  private static void assertSoftmax(Device device, ScalarType type, Host host, int axis) {
    double[] expected =
        host.map(Math::exp)
            .mapLines(
                axis,
                line -> {
                  double total = DoubleStream.of(line).sum();
                  return DoubleStream.of(line).map(v -> v / total).toArray();
                })
            .values;
    double[] found = Reductions.softmax(host.on(device, type), axis).toDoubleArray();
    for (int i = 0; i < expected.length; i++)
      assertEquals(1, found[i] / expected[i], 16 * Host.epsilon(type));
  }

  @OnEveryDevice
  void statisticsHaveTheirTextbookValues(Device device) {
    // A large offset, which a sum of squares would not survive in f32.
    Tensor x =
        new Host(shape(2, 4), new double[] {2, 9, 4, 5, 8, 1, 6, 5})
            .map(v -> v + 1e6)
            .on(device, F32);
    Host.vector(1e6 + 5, 1e6 + 5).assertIs(x.mean(1));
    Host.vector(6.5, 6.5).assertIs(Statistics.variance(x, 1));
    Host.vector(26 / 3.0, 26 / 3.0).assertNear(Statistics.sampleVariance(x, 1), "");
    Host.vector(Math.sqrt(26 / 3.0), Math.sqrt(26 / 3.0))
        .assertNear(Statistics.sampleStandardDeviation(x, 1), "");
    Host.vector(3, 4, 1, 0).assertNear(Statistics.standardDeviation(x, 0), "");
    Host.vector(1e6 + 4.5, 1e6 + 5.5).assertIs(Statistics.median(x, 1));
    assertEquals(1e6 + 3.5, Statistics.quantile(x, 0.25).doubleValue());
    Tensor weights = Tensor.of(device, new float[] {1, 1, 0, 0});
    Host.vector(1e6 + 5.5, 1e6 + 4.5).assertIs(Statistics.weightedMean(x, weights, 1));
    Host.vector(12.25, 12.25).assertIs(Statistics.weightedVariance(x, weights, 1));
    Host.vector(26, -26, -26, 26)
        .map(v -> v / 3)
        .assertNear(Statistics.covariance(x).flatten(), "");
    Host.vector(1, -1, -1, 1).assertNear(Statistics.correlation(x).flatten(), "");
    assertEquals(
        NAN, Statistics.median(Host.vector(1, NAN, 2, 3, 4).on(device, F32)).doubleValue());
    assertEquals(NAN, Tensors.zeros(device, F32, 0).mean().doubleValue());
  }
}
