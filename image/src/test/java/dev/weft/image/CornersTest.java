package dev.weft.image;

import static dev.weft.image.Pixels.around;
import static dev.weft.image.Pixels.assertAre;
import static dev.weft.image.Pixels.check;
import static dev.weft.tensor.ScalarType.F32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Device;
import dev.weft.tensor.Tensor;
import dev.weft.testing.OnEveryDevice;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

class CornersTest {
  /** The offsets at a distance that rounds to 3, by their angle. */
  private static final List<int[]> CIRCLE =
      IntStream.range(0, 49)
          .mapToObj(k -> new int[] {k / 7 - 3, k % 7 - 3})
          .filter(o -> Math.round(Math.hypot(o[0], o[1])) == 3)
          .sorted(Comparator.comparingDouble(o -> Math.atan2(o[0], o[1])))
          .toList();

  private static double fast(Pixels p, int y, int x, int arc) {
    double best = 0;
    for (int sign : new int[] {1, -1}) {
      for (int start = 0; start < 16; start++) {
        double least =
            IntStream.range(start, start + arc)
                .mapToObj(k -> CIRCLE.get(k % 16))
                .mapToDouble(o -> sign * (p.at(y + o[0], x + o[1]) - p.at(y, x)))
                .min()
                .orElseThrow();
        best = Math.max(best, least);
      }
    }
    return best;
  }

  @OnEveryDevice
  void fastGivesTheGreatestThresholdThatAnArcPasses(Device device) {
    check(device, F32, 0, p -> p.map((y, x) -> fast(p, y, x, 9)), Corners::fast);
    check(device, F32, 0, p -> p.map((y, x) -> fast(p, y, x, 12)), x -> Corners.fast(x, 12));
    Pixels.refuses(() -> Corners.fast(Pixels.random(1, 2, 2, 2).on(device, F32), 8), "arc");
  }

  private static Pixels harris(Pixels p) {
    Pixels dx = p.sobelX();
    Pixels dy = p.sobelY();
    Pixels a = p.map((y, x) -> dx.at(y, x) * dx.at(y, x) / 64).blurred(1.5);
    Pixels b = p.map((y, x) -> dx.at(y, x) * dy.at(y, x) / 64).blurred(1.5);
    Pixels c = p.map((y, x) -> dy.at(y, x) * dy.at(y, x) / 64).blurred(1.5);
    return p.map(
        (y, x) ->
            a.at(y, x) * c.at(y, x)
                - Math.pow(b.at(y, x), 2)
                - 0.05 * Math.pow(a.at(y, x) + c.at(y, x), 2));
  }

  @OnEveryDevice
  void harrisAndSusanFollowTheirFormulas(Device device) {
    // Responses reach 10^6.
    check(device, F32, 2, CornersTest::harris, x -> Corners.harris(x, 1.5, 0.05));
    check(
        device,
        F32,
        1e-4,
        p ->
            p.map(
                (y, x) -> {
                  Pixels.Formula likeness =
                      (i, j) ->
                          Math.hypot(i, j) > 3.4
                              ? 0
                              : Math.exp(-Math.pow((p.at(y + i, x + j) - p.at(y, x)) / 50, 6));
                  return Math.max(0, 18.5 - around(3, likeness).sum());
                }),
        x -> Corners.susan(x, 50));
  }

  @OnEveryDevice
  void peaksComeStrongestFirst(Device device) {
    Pixels response = Pixels.of(6, 9, (_, _) -> 0);
    response.values[9 + 1] = 5;
    response.values[9 + 2] = 5;
    response.values[9 + 6] = 2;
    response.values[4 * 9 + 3] = 7;
    response.values[4 * 9 + 4] = Double.NaN;
    response.values[3 * 9 + 8] = 9;
    Tensor x = response.on(device, F32);
    Keypoints all = Corners.peaks(x, PeakOptions.above(0));
    assertAre(all.points(), 0, new Pixels(4, 2, 8, 3, 3, 4, 1, 1, 6, 1));
    assertArrayEquals(new double[] {9, 7, 5, 2}, all.scores().toDoubleArray());
    assertAre(
        Corners.peaks(x, PeakOptions.above(1).withMargin(1).withLimit(2)).points(),
        0,
        new Pixels(2, 2, 3, 4, 1, 1));
    assertArrayEquals(
        new double[] {9, 7, 5},
        Corners.peaks(x, PeakOptions.above(0).withRadius(2)).scores().toDoubleArray());
    assertArrayEquals(new long[] {0, 2}, Corners.peaks(x, PeakOptions.above(9)).points().shape());
  }
}
