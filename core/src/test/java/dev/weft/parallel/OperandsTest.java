package dev.weft.parallel;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F16Array;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.RecordArray;
import dev.weft.Scope;
import dev.weft.parallel.Sequences.Affine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class OperandsTest {
  private static final Device CPU = Device.of("cpu");
  private static final Monoid<Float> SUM = Monoid.sum(DType.F32);

  @Test
  void mismatchesAreRefusedOnTheHost() {
    try (var _ = Scope.open()) {
      F32Array x = F32Array.zeros(CPU, 8);
      F32Array y = F32Array.zeros(CPU, 8);
      I64Array count = I64Array.zeros(CPU, 1);
      Input<Float> input = Input.of(x);
      Input<Integer> noOffsets = Input.of(I32Array.zeros(CPU, 0));
      RecordArray<Affine> map = Sequences.blankMaps(CPU, 1);

      refuses("negative", () -> Input.of(DType.I64, -1, i -> i));
      refuses("length of the result is 8", () -> Reduce.all(input, SUM, y));
      refuses("monoid is f16", () -> Scan.inclusive(input, Monoid.sum(DType.F16), y));
      refuses("output is f16", () -> Scan.inclusive(input, SUM, F16Array.zeros(CPU, 8)));
      refuses("output is 7", () -> Scan.exclusive(input, SUM, y.slice(0, 7)));
      refuses("output is 7", () -> Select.partition(input, v -> v > 0, y.slice(0, 7), count));
      refuses("overlap", () -> Scan.inclusive(Input.of(x.slice(0, 7)), SUM, x.slice(1, 8)));
      refuses("overlap", () -> Scan.inclusive(Input.of(x.reshape(2, 4).transpose()), SUM, x));
      refuses("overlap", () -> Select.unique(input, x, count));
      refuses("overlap", () -> Scan.inclusiveByKey(input, Input.of(y), SUM, x));
      refuses("overlap", () -> Sort.pairs(x.slice(0, 7), x.slice(1, 8), SortDirection.ASCENDING));
      refuses("overlap", () -> Sort.pairs(x, y, x, x, SortDirection.ASCENDING));
      refuses("overlap", () -> Sort.segmentedPairs(x, x, count, SortDirection.ASCENDING));
      refuses("overlap", () -> Histogram.count(count, _ -> 0, count));
      refuses(
          "overlap",
          () -> BinarySearch.lowerBounds(count, count.copy(), count, SortDirection.ASCENDING));
      refuses("one device", () -> Scan.inclusive(input, SUM, F32Array.zeros(Device.of("jvm"), 8)));
      refuses("i32 or i64", () -> Reduce.segmented(input, input, SUM, y));
      refuses("one offset more", () -> Scan.inclusiveSegmented(input, noOffsets, SUM, y));
      refuses("no order", () -> Reduce.minWithIndex(Input.of(map), map.copy(), count));
    }
  }

  private static void refuses(String reason, Executable call) {
    String message =
        String.valueOf(assertThrows(IllegalArgumentException.class, call).getMessage());
    assertTrue(message.contains(reason), message);
  }
}
