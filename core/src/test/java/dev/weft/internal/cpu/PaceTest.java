package dev.weft.internal.cpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.weft.internal.cpu.Pace.Verdict;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PaceTest {
  private static final long MILLISECOND = 1_000_000;

  private final Pace pace = new Pace(1);

  @Test
  void boutsThinOutByStepsOnceTheWarmUpIsSpent() {
    assertEquals(50 * MILLISECOND, pace.gapAfter(600 * MILLISECOND, Verdict.SCALAR));

    long[] gaps = LongStream.generate(() -> pace.gapAfter(1, Verdict.SCALAR)).limit(11).toArray();

    assertFalse(pace.isWarmingUp());
    assertArrayEquals(new long[] {6, 9, 13, 19, 28, 42, 63, 94, 141, 200, 200}, gaps);
  }

  @Test
  void aLateWinIsFollowedUpAtOnce() {
    for (int bout = 0; bout < 100; bout++) pace.gapAfter(30 * MILLISECOND, Verdict.SCALAR);

    assertEquals(4 * MILLISECOND, pace.gapAfter(MILLISECOND, Verdict.OPEN));
  }

  @Test
  void vectorCodeThatHasWonIsSeldomChallenged() {
    assertEquals(200 * MILLISECOND, pace.gapAfter(MILLISECOND, Verdict.VECTOR));
  }
}
