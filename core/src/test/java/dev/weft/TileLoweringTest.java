package dev.weft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.internal.backend.Vendors;
import dev.weft.internal.backend.source.CppSource;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.tile.BulkCopies;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which lowering a tile kernel gets, which results alone do not show. */
class TileLoweringTest {
  private static final Device CPU = Device.of("cpu");
  private static final String PRODUCT = "team::teamProduct";
  private static final String LOAD = "team::bulkLoad";
  private static final String STORE = "team::bulkStore";

  private final Scope scope = Scope.open();
  private final BF16Array a = BF16Array.zeros(CPU, 256, 256);
  private final BF16Array c = BF16Array.zeros(CPU, 256, 256);

  @AfterEach
  void free() {
    scope.close();
  }

  @Test
  void thePlainLoopIsPipelinedOnHopperAlone() {
    BF16Array from = a;
    BF16Array to = c;
    BlockKernel kernel = t -> product(t, from, 0).store(to, 128L * t.block(), 0);
    CppSource source = source("sm_90", kernel);
    assertEquals(List.of(PRODUCT, LOAD, STORE), calls(source));
    assertEquals(256 + 128, source.blockSize());
    for (String other : List.of("sm_80", "sm_100", "gfx1100"))
      assertEquals(List.of(), calls(source(other, kernel)));
  }

  @Test
  void aMatrixThatIsReadAndWrittenIsNotCopiedInTheBackground() {
    BF16Array both = a;
    assertEquals(
        List.of(PRODUCT), calls(source("sm_90", t -> product(t, both, 0).store(both, 0, 0))));
  }

  @Test
  void aColumnThatMayBeUnalignedIsLoadedByTheThreads() {
    BF16Array from = a;
    BF16Array to = c;
    assertEquals(
        List.of(PRODUCT, STORE),
        calls(source("sm_90", t -> product(t, from, t.block()).store(to, 0, 0))));
  }

  @Test
  void aCapturedColumnIsTestedAtEachLaunch() {
    BF16Array from = a;
    BF16Array to = c;
    long[] column = {8};
    long first = column[0];
    BulkCopies copies = source("sm_90", t -> product(t, from, first).store(to, 0, 0)).copies();
    long[] words = new long[64];
    Arrays.fill(words, 256);
    assertTrue(copies.suit(words));
    words[((Value.Argument) copies.conditions().getFirst().value()).index()] = 4;
    assertFalse(copies.suit(words));
  }

  @Test
  void threadsThatMayLeaveBeforeAProductKeepThePlainForm() {
    BF16Array from = a;
    BF16Array to = c;
    BlockKernel kernel =
        t -> {
          if (from.get(t.index()) < 0) return;
          product(t, from, 0).store(to, 0, 0);
        };
    assertEquals(List.of(), calls(source("sm_90", kernel)));
  }

  @Test
  void aSoftmaxBetweenTwoProductsStaysInRegisters() {
    BF16Array from = a;
    BF16Array to = c;
    BlockKernel kernel =
        t -> {
          RegisterTile<Float> scores = product(t, from, 0);
          scores.combineRows(scores.reduceRows(0f, Float::sum), (score, total) -> score / total);
          SharedTile<Float> values = SharedTile.of(t, DType.BF16, 128, 64);
          values.load(from, 0, 0);
          RegisterTile<Float> sums = RegisterTile.accumulator(t, 128, 64);
          sums.addProduct(scores, values);
          sums.store(to, 0, 0);
        };
    String text = source("sm_90", kernel).function();
    assertTrue(text.contains("team::teamHeldProduct"));
    assertFalse(text.contains("(shared"), "No thread touches shared memory");
  }

  @Test
  void theProductsOfALoopOverlapAndTwoBlocksShareAFactor() {
    String text = source("sm_90", gridOfProducts(false)).function();
    for (String part : List.of("__cluster_dims__", "team::bulkMulticast", "productsAwait<1>"))
      assertTrue(text.contains(part), part);
  }

  @Test
  void blocksThatTakeDifferentRoundsShareNothing() {
    assertEquals(1, source("sm_90", gridOfProducts(true)).copies().cluster());
  }

  @Test
  void otherCardsLoadAheadInTheSharedMemoryThatTheyHave() {
    int stage = 128 * 72 * 2 + 64 * 136 * 2;
    for (String target : List.of("sm_80", "sm_86", "gfx942")) {
      CppSource source = source(target, gridOfProducts(false));
      assertEquals(target.startsWith("sm"), source.function().contains("copyStart("));
      assertEquals(
          Map.of("sm_80", 3, "sm_86", 2, "gfx942", 1).get(target), source.sharedBytes() / stage);
    }
  }

  @Test
  void gatheredRowsAreCopiedBesideBulkLoads() {
    BF16Array from = a;
    BF16Array to = c;
    BlockKernel kernel =
        t -> {
          SharedTile<Float> left = SharedTile.of(t, DType.BF16, 128, 64);
          SharedTile<Float> right = SharedTile.of(t, DType.BF16, 64, 64);
          RegisterTile<Float> sums = RegisterTile.accumulator(t, 128, 64);
          for (long k = 0; k < from.extent(1); k += 64) {
            left.loadRows(from, i -> 3L * i, k);
            right.load(from, k, 0);
            sums.addProduct(left, right);
          }
          sums.map(sum -> DType.BF16.multiply(sum, sum));
          sums.store(to, 0, 0);
        };
    CppSource source = source("sm_90", kernel);
    assertEquals(List.of(PRODUCT, LOAD, STORE), calls(source));
    assertTrue(source.function().contains("copyStart("));
    assertTrue(source.function().contains("roundToBfloat16"));
  }

  private BlockKernel gridOfProducts(boolean triangular) {
    BF16Array from = a;
    BF16Array to = c;
    Const<Boolean> stopsEarly = Const.of(triangular);
    int across = (int) a.extent(1) / 128;
    return t -> {
      SharedTile<Float> left = SharedTile.of(t, DType.BF16, 128, 64);
      SharedTile<Float> right = SharedTile.of(t, DType.BF16, 64, 128);
      RegisterTile<Float> sums = RegisterTile.accumulator(t, 128, 128);
      long row = 128L * (t.block() / across);
      long column = 128L * (t.block() % across);
      for (long k = 0; k < (stopsEarly.get() ? row + column : from.extent(1)); k += 64) {
        left.load(from, row, k);
        right.load(from, k, column);
        sums.addProduct(left, right);
      }
      sums.store(to, row, column);
    };
  }

  private static RegisterTile<Float> product(KernelThread t, BF16Array matrix, long column) {
    SharedTile<Float> left = SharedTile.of(t, DType.BF16, 128, 64);
    RegisterTile<Float> sums = RegisterTile.accumulator(t, 128, 128);
    for (long k = 0; k < matrix.extent(1); k += 64) {
      left.load(matrix, 0, column + k);
      sums.addProduct(left, left.transpose());
    }
    return sums;
  }

  private static CppSource source(String target, BlockKernel kernel) {
    return Vendors.target(target).source(Grid.of(1, 256).form(), new Bodies.Blocks(kernel));
  }

  private static List<String> calls(CppSource source) {
    return Stream.of(PRODUCT, LOAD, STORE).filter(source.function()::contains).toList();
  }
}
