package dev.weft.parallel;

import static dev.weft.parallel.SortDirection.ASCENDING;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.F64Array;
import dev.weft.GradientCheck;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.testing.OnEveryDevice;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.function.Executable;

class TapedTest {
  @OnEveryDevice
  void aSumHasARule(Device device) {
    F64Array x = F64Array.of(device, new double[] {0.5, -2, 3});
    GradientCheck check =
        GradientCheck.of(
            () -> {
              F64Array total = F64Array.zeros(device, 1);
              // The second sum replaces the first.
              for (int n = 3; n >= 2; n--)
                Reduce.all(
                    Input.of(DType.F64, n, i -> x.get(i) * x.get(0)), Monoid.sum(DType.F64), total);
              return total;
            },
            x);
    assertTrue(check.passed(), check::toString);

    F32Array y = F32Array.of(device, new float[] {1, 2});
    F32Array total = F32Array.zeros(device, 1);
    try (Tape tape = Tape.open(device)) {
      tape.watch(y);
      Reduce.all(Input.of(y), Monoid.sum(DType.F32), total);
      tape.backward(total);
      assertEquals(3, total.get(0));
      assertArrayEquals(new float[] {1, 1}, tape.gradient(y).toArray());
    }
    try (Tangents tangents = Tangents.open(device, 1)) {
      tangents.tangent(y, 0).copyFrom(new float[] {10, 20});
      Reduce.all(Input.of(y).map(DType.F32, v -> v * v), Monoid.sum(DType.F32), total);
      assertEquals(5, total.get(0));
      assertEquals(100, tangents.tangent(total, 0).get(0));
    }
  }

  @OnEveryDevice
  void theRestRefuseDerivativesAndRunWithoutThem(Device device) {
    F32Array x = F32Array.of(device, new float[] {3, 1});
    F32Array constant = F32Array.of(device, new float[] {5, 7});
    F32Array two = F32Array.zeros(device, 2);
    F32Array one = F32Array.zeros(device, 1);
    I32Array keys = I32Array.of(device, new int[] {0, 2});
    I64Array count = I64Array.zeros(device, 1);
    Input<Float> input = Input.of(DType.F32, 2, i -> 2 * x.get(i));
    Monoid<Float> sum = Monoid.sum(DType.F32);
    Monoid<Float> capturing = Monoid.of(DType.F32, 0f, (a, b) -> a + b + a * b * x.get(0));
    List<Executable> refused =
        List.of(
            () -> Reduce.all(input, Monoid.max(DType.F32), one),
            () -> Reduce.all(Input.of(constant), capturing, one),
            () -> Reduce.minWithIndex(input, one, count),
            () -> Reduce.segmented(input, Input.of(keys), sum, one),
            () -> Reduce.byKey(Input.of(keys), input, sum, I32Array.zeros(device, 2), two, count),
            () -> Scan.inclusive(input, sum, two),
            () -> Scan.inclusive(Input.of(constant), sum, x),
            () -> Scan.exclusiveByKey(Input.of(keys), input, sum, two),
            () -> Select.where(input, v -> v > 0, two, count),
            () -> Select.partition(Input.of(x), v -> v > 0, two, count),
            () -> Sort.keys(x, two, ASCENDING),
            () -> Sort.pairs(keys, x, ASCENDING),
            () -> Sort.segmentedKeys(x, keys, ASCENDING),
            () -> TopK.largest(x, one, count));
    Consumer<Predicate<F32Array>> check =
        tracks -> {
          for (Executable work : refused) {
            var error = assertThrows(IllegalStateException.class, work);
            assertTrue(String.valueOf(error.getMessage()).contains("cannot differentiate"));
          }
          Histogram.even(x, 0, 2, count);
          assertEquals(1, count.get(0));
          Scan.inclusive(Input.of(DType.F32, 2, constant::get), sum, two);
          assertArrayEquals(new float[] {5, 12}, two.toArray());
          assertFalse(tracks.test(two));
        };
    try (Tape tape = Tape.open(device)) {
      tape.watch(x);
      check.accept(tape::tracks);
    }
    try (Tangents tangents = Tangents.open(device, 1)) {
      tangents.tangent(x, 0).fill(1f);
      check.accept(tangents::tracks);
    }
  }
}
