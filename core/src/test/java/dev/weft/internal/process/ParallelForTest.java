package dev.weft.internal.process;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelForTest {
  @Test
  void everyPieceIsTakenOnceThoughLoopsRunSideBySide() {
    IntStream.range(0, 400).parallel().forEach(ParallelForTest::assertEachTakenOnce);
  }

  private static void assertEachTakenOnce(int count) {
    AtomicIntegerArray taken = new AtomicIntegerArray(count);
    ParallelFor.runUnordered(
        count,
        pieces -> {
          for (int piece; (piece = pieces.getAsInt()) >= 0; ) taken.incrementAndGet(piece);
        });
    for (int piece = 0; piece < count; piece++) assertEquals(1, taken.get(piece));
  }

  @Test
  void whatAPieceThrowsReachesTheCaller() {
    assertThrows(
        IllegalStateException.class,
        () ->
            ParallelFor.runUnordered(
                64,
                pieces -> {
                  for (int piece; (piece = pieces.getAsInt()) >= 0; ) {
                    if (piece == 63) throw new IllegalStateException();
                  }
                }));
  }
}
