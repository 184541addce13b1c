package dev.weft.tensor;

import static dev.weft.parallel.SortDirection.DESCENDING;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.U64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SortingTest {
  private static final double NAN = Double.NaN;

  private static double[] stableOrder(double[] line, boolean descending) {
    Comparator<Integer> order = Comparator.comparingDouble(i -> line[i] + 0.0);
    return IntStream.range(0, line.length)
        .boxed()
        .sorted(descending ? order.reversed() : order)
        .mapToDouble(i -> i)
        .toArray();
  }

  @OnEveryDevice
  void everyRealTypeSorts(Device device) {
    for (ScalarType type : Host.REALS) {
      Host digits = Host.digits(type, 41);
      // The upper half of an unsigned type is where a signed order would go wrong.
      double step = type.isUnsigned() && type != U64 ? Math.pow(2, 8 * type.bytes() - 4) : 1;
      Host host = digits.map(v -> v * step);
      Host.vector(DoubleStream.of(host.values).sorted().toArray())
          .assertIs(Sorting.sort(host.strided(device, type), 0));
    }
    Tensor unsigned = Tensor.of(device, new long[] {-1, 5, Long.MIN_VALUE}).cast(U64);
    assertArrayEquals(new long[] {5, Long.MIN_VALUE, -1}, Sorting.sort(unsigned, 0).toLongArray());
  }

  @OnEveryDevice
  void ordersAreStableAlongAnyAxis(Device device) {
    for (long[] shape : List.of(Host.shape(45, 3), Host.shape(1, 1), Host.shape(0, 2))) {
      Host host = Host.digits(F32, shape).map(v -> v == 9 ? NAN : v == 1 ? -0.0 : v);
      Tensor x = host.on(device, F32);
      Host up = host.mapLines(0, line -> stableOrder(line, false));
      Host down = host.mapLines(0, line -> stableOrder(line, true));
      up.assertIs(Sorting.argSort(x, 0));
      Keyed sorted = Sorting.sortByKey(x, x.negate(), 0, DESCENDING);
      Host.of(shape, p -> -host.at((long) down.at(p), p[1])).assertIs(sorted.values());
      long k = Math.min(shape[0], 7);
      Indexed top = Sorting.largest(x, k, 0);
      Host.of(Host.shape(k, shape[1]), down::at).assertIs(top.indices());
      Host.of(Host.shape(k, shape[1]), p -> host.at((long) up.at(p), p[1]))
          .assertIs(Sorting.smallest(x, k, 0).values());
      Tensor restored = Tensors.zeros(device, F32, shape);
      Indexing.putAlongAxis(restored, Sorting.argSort(x, 0), Sorting.sort(x, 0), 0);
      host.assertIs(restored);
    }
  }

  @Test
  void unsignedAndSignedSetsMeetExactly() {
    Device device = Device.of("cpu");
    long big = 1L << 53;
    Tensor unsigned = Tensor.of(device, new long[] {big + 1, big + 3, -1}).cast(U64);
    Tensor signed = Tensor.of(device, new long[] {big, big + 1, -1});
    assertArrayEquals(
        new boolean[] {true, false, false}, Sets.isIn(unsigned, signed).toBooleanArray());
    Host.vector(0, 1, 0).assertIs(Sets.isIn(signed, unsigned));
  }

  @OnEveryDevice
  void boundsEncloseEqualElements(Device device) {
    Tensor sorted = Host.vector(-0.0, 0, 3, 3, 7, NAN).on(device, F32);
    Tensor values = Host.vector(-1, 0, 3, 8, NAN).on(device, F32);
    Host.vector(0, 0, 2, 5, 5).assertIs(Sorting.lowerBound(sorted, values));
    Host.vector(0, 2, 4, 5, 6).assertIs(Sorting.upperBound(sorted, values));
    Tensor zeros = Host.vector(-0.0, 0).on(device, F32);
    Host.vector(0, 0).assertIs(Sorting.lowerBound(sorted, zeros));
    Host.vector(2, 2).assertIs(Sorting.upperBound(sorted, zeros));
  }

  @Test
  void aQuantileOfEqualElementsIsThatElement() {
    Tensor equal = Tensor.of(Device.of("cpu"), new double[] {0.1, 0.1});
    for (int percent = 1; percent < 100; percent++)
      assertEquals(0.1, Statistics.quantile(equal, percent / 100.0).doubleValue());
  }

  /** The first step keeps the integers close together, and the second spreads them. */
  @OnEveryDevice
  void largeSetsOfIntegersMatchTheJdks(Device device) {
    int size = TestDevices.size(device, 200_000, 4200);
    for (long step : TestDevices.isFast(device) ? new long[] {1, 1L << 40} : new long[] {1}) {
      Random random = new Random(step);
      long[] numbers =
          random.longs(size, -size / 2, size).map(v -> v % 3 == 0 ? -7 : v * step).toArray();
      long[] members = random.longs(size / 8, -size / 16, size / 16).map(v -> v * step).toArray();
      Tensor x = Tensor.of(device, numbers);
      TreeMap<Long, Long> counts = new TreeMap<>();
      for (long number : numbers) counts.merge(number, 1L, Long::sum);
      long[] distinct = counts.keySet().stream().mapToLong(v -> v).toArray();
      assertArrayEquals(distinct, Sets.unique(x).toLongArray());
      Keyed found = Sets.counts(x);
      assertArrayEquals(distinct, found.keys().toLongArray());
      assertArrayEquals(
          counts.values().stream().mapToLong(v -> v).toArray(), found.values().toLongArray());
      Set<Long> set = new HashSet<>(LongStream.of(members).boxed().toList());
      boolean[] inside = Sets.isIn(x, Tensor.of(device, members)).toBooleanArray();
      for (int i = 0; i < size; i++) assertEquals(set.contains(numbers[i]), inside[i]);
    }
  }

  @Test
  void largeSetsReachTheEndsOfTheirTypes() {
    Device device = Device.of("cpu");
    Tensor around = Tensors.range(device, -2500, 2500, 1);
    assertArrayEquals(
        LongStream.range(0, 256).toArray(),
        Sets.unique(around.cast(ScalarType.U8)).cast(ScalarType.I64).toLongArray());
    for (Tensor x :
        List.of(
            around.cast(U64),
            around.add(Long.MAX_VALUE),
            around.add(Long.MAX_VALUE).cast(U64),
            around.subtract(2500).cast(U64))) {
      assertArrayEquals(
          Sorting.sort(x, 0).cast(ScalarType.I64).toLongArray(),
          Sets.unique(x).cast(ScalarType.I64).toLongArray());
    }
  }

  @OnEveryDevice
  void setsHaveEachElementOnce(Device device) {
    Tensor a = Host.vector(3, NAN, 0, -0.0, 3, NAN, 7).on(device, F32);
    Tensor b = Host.vector(7, 8, NAN, 0).on(device, F32);
    Tensor none = Tensors.zeros(device, F32, 0);
    Host.vector(0, 3, 7, NAN).assertIs(Sets.unique(a));
    Host.vector(2, 2, 1, 2).assertIs(Sets.counts(a).values());
    Host.vector(0, 3, 7, 8, NAN).assertIs(Sets.union(a, b));
    Host.vector(0, 7).assertIs(Sets.intersection(a, b));
    Host.vector(3, NAN).assertIs(Sets.difference(a, b));
    Host.vector(0, 0, 1, 1, 0, 0, 1).assertIs(Sets.isIn(a, b));
    Host.vector().assertIs(Sets.intersection(a, none));
    Host.vector().assertIs(Sets.unique(none));
  }
}
