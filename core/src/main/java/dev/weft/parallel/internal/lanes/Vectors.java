package dev.weft.parallel.internal.lanes;

import static dev.weft.internal.tuning.Tuning.VECTOR;

import dev.weft.Lanes;
import dev.weft.Unchecked;
import java.util.stream.IntStream;

/** What the CPU's schedules do with a block that is one vector. */
@Unchecked
public final class Vectors {
  /** The most of such blocks in a grid. */
  public static final long MAX_BLOCKS = (1L << 32) / VECTOR - 1;

  private static final int HALF = VECTOR / 2;
  private static final int NIBBLE = 4;

  /** For a ballot of the lower lanes, the nibbles of the chosen, a gap for the upper, the rest. */
  private static final long[] LOWER =
      IntStream.range(0, 1 << HALF).mapToLong(ballot -> nibbles(ballot, 0, HALF)).toArray();

  private static final long[] UPPER =
      IntStream.range(0, 1 << HALF).mapToLong(ballot -> nibbles(ballot, HALF, 0)).toArray();

  private Vectors() {}

  /** Whether this lane of the vector that starts at {@code at} is before {@code end}. */
  public static boolean isBefore(Lanes lanes, long at, long end) {
    return lanes.rank() < (int) Math.min(end - at, VECTOR);
  }

  /** The ballot of {@link #isBefore}. */
  public static int present(long at, long end) {
    return (1 << Math.min(end - at, VECTOR)) - 1;
  }

  /** The rank for this lane to read, so that a ballot's lanes come first, and in their order. */
  public static int chosenFirst(Lanes lanes, int ballot) {
    int lower = ballot & ((1 << HALF) - 1);
    long ranks = LOWER[lower] | (UPPER[ballot >>> HALF] << (NIBBLE * Integer.bitCount(lower)));
    int first = (int) ranks;
    int half = first ^ ((first ^ (int) (ranks >>> Integer.SIZE)) & -(lanes.rank() >> 3));
    return (half >>> (NIBBLE * lanes.rank())) & (VECTOR - 1);
  }

  private static long nibbles(int ballot, int firstRank, int gap) {
    long ranks = 0;
    int chosen = 0;
    int other = Integer.bitCount(ballot) + gap;
    for (int lane = 0; lane < HALF; lane++) {
      int place = ((ballot >> lane) & 1) != 0 ? chosen++ : other++;
      ranks |= (long) (firstRank + lane) << (NIBBLE * place);
    }
    return ranks;
  }
}
