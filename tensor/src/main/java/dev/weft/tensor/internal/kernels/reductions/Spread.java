package dev.weft.tensor.internal.kernels.reductions;

import dev.weft.Device;
import dev.weft.Unchecked;
import dev.weft.internal.lang.Specialized;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.kernels.Program;

/**
 * How lines are laid over threads. A line is cut into parts, and a part into pieces of neighbouring
 * elements, which its threads take in turns. This fixes the order of a sum, so it must not depend
 * on what is fused with that.
 *
 * @param rows whether the elements of a line lie side by side
 * @param side the lines of a block, or 0 if each index of a {@code forEach} takes a part alone
 * @param deep the threads of a part
 * @param held the pieces of a thread, or 0 if they are too many for its registers
 * @param share the pieces of a part
 */
@Unchecked
public record Spread(
    @Specialized boolean rows,
    @Specialized int side,
    @Specialized int deep,
    @Specialized int neighbours,
    @Specialized int held,
    int share,
    int parts) {
  static final int LANES = 32;

  /** The most values that a thread combines in a row, which bounds a sum's rounding error. */
  static final int RUN = 128;

  private static final int MIN_BLOCK_SIZE = Tuning.ROW_REDUCTION.blockSize();
  private static final int MAX_BLOCK_SIZE = 2 * MIN_BLOCK_SIZE;

  /** The elements of a thread. It takes twice as many if a row then needs no team, or fits one. */
  private static final int MAX_HELD = 16;

  /** A lane reads the total of each block of a team. */
  private static final int MAX_TEAM = LANES;

  static final int NEIGHBOURS = 4;

  /** Enough to fill a device. Beyond it, longer parts leave fewer totals. */
  private static final int BLOCKS = 1024;

  /** A core's part of a row, which stays in its cache. */
  static final int CACHED = 1 << 14;

  private static final int MIN_FOR_TWO_VECTORS = 128;

  /** Fewer would leave a laptop's cores idle, unless they are cut into parts. */
  private static final int FEW_LINES = 8;

  public static Spread of(Lines lines, Device device) {
    if (!Tuning.ROW_REDUCTION.cooperates(device)) {
      boolean inVectors =
          lines.inner() == 1
              && lines.length() >= Program.MIN_ROW
              && Tuning.hasVectors(device)
              && !Derivatives.inForwardMode(device);
      Spread spread = inVectors ? inVectors(lines) : null;
      return spread != null && lines.count() * spread.parts <= Lines.MAX_THREADS / LANES
          ? spread
          : alone(lines, lines.inner() == 1 ? CACHED : RUN);
    }
    if (Derivatives.inForwardMode(device)) return alone(lines, RUN);
    Spread spread = inBlocks(lines);
    return spread.bands(lines) * spread.parts <= Lines.MAX_THREADS / MAX_BLOCK_SIZE
        ? spread
        : alone(lines, RUN);
  }

  private static Spread alone(Lines lines, int least) {
    long length = lines.length();
    int neighbours = lines.inner() == 1 ? NEIGHBOURS : 1;
    long part = Math.max(least, Long.highestOneBit((long) Math.sqrt((double) length)));
    int parts = (int) Math.ceilDiv(length, part);
    return new Spread(lines.inner() == 1, 0, 1, neighbours, 0, (int) part / neighbours, parts);
  }

  /** A block is one or two of a CPU's vectors, so that two sums are under way for a long row. */
  private static Spread inVectors(Lines lines) {
    long length = lines.length();
    int deep = length < MIN_FOR_TWO_VECTORS ? Tuning.VECTOR : LANES;
    boolean whole = length <= (lines.count() < FEW_LINES ? CACHED : 16 * CACHED);
    long part = whole ? length : Math.max(CACHED, Math.ceilDiv(length, 1L << 22) << 10);
    return new Spread(true, 1, deep, 1, 0, (int) part, (int) Math.ceilDiv(length, part));
  }

  private static Spread inBlocks(Lines lines) {
    long length = lines.length();
    boolean rows = lines.inner() == 1;
    int neighbours = rows && length % NEIGHBOURS == 0 ? NEIGHBOURS : 1;
    int leastSide = ceilingPower(lines.inner(), LANES);
    int deep = ceilingPower(Math.ceilDiv(length, MAX_HELD), MAX_BLOCK_SIZE / leastSide);
    // Threads that had a row each would use only part of what they load.
    if (rows && length > 8) deep = Math.max(deep, 4);
    int side = Math.max(leastSide, MIN_BLOCK_SIZE / deep);
    long blocks = Math.ceilDiv(length, (long) deep * MAX_HELD);
    int most = rows && (blocks == 2 || blocks > MAX_TEAM) ? 2 * MAX_HELD : MAX_HELD;
    long parts = Math.ceilDiv(length, (long) deep * most);
    if (!rows || parts > MAX_TEAM) {
      long wanted = (rows ? 4 * BLOCKS : BLOCKS) / Math.ceilDiv(lines.count(), side);
      parts =
          Math.min(parts, Math.max(wanted, Math.ceilDiv(length, (long) deep * neighbours * RUN)));
    }
    long pieces = length / neighbours;
    long each = Math.ceilDiv(pieces, parts * deep);
    // Few sizes, so that few lengths need a kernel of their own.
    long items = Math.ceilDiv(each * neighbours, NEIGHBOURS) * NEIGHBOURS;
    int share = (int) (items / neighbours * deep);
    int held = items <= most ? (int) items / neighbours : 0;
    return new Spread(
        rows,
        side,
        deep,
        neighbours,
        held,
        share,
        Math.clamp(Math.ceilDiv(pieces, share), 1, Integer.MAX_VALUE));
  }

  private static int ceilingPower(long n, int limit) {
    return Integer.highestOneBit(2 * (int) Math.min(n, limit) - 1);
  }

  /**
   * Whether one kernel can go on with the elements once it has their totals. If a line has several
   * parts, their blocks must run at the same time. A graph may be saved, and run where they cannot.
   * Their waiting pays only if the elements are stored.
   */
  public boolean canRevisit(Device device, boolean storesElements) {
    return parts == 1
        || (storesElements
            && rows
            && parts <= MAX_TEAM
            && held > 0
            && parts <= device.capabilities().multiprocessors()
            && !device.isRecording());
  }

  /** Whether a CPU runs each block in its vectors. A GPU's blocks are larger. */
  boolean inVectors() {
    return side == 1 && deep <= LANES;
  }

  /** The spread of the totals of the parts. */
  Spread ofParts() {
    if (inVectors()) return new Spread(rows, 0, 1, 1, 0, parts, 1);
    int threads = rows && parts <= MAX_TEAM ? Math.min(deep, LANES) : deep;
    int lines = side == 0 ? 0 : Math.max(side, MIN_BLOCK_SIZE / threads);
    return new Spread(rows, lines, threads, 1, 0, parts, 1);
  }

  /** The groups of lines that a block takes together. */
  long bands(Lines lines) {
    return Math.ceilDiv(lines.count(), side);
  }

  int blockSize() {
    return side * deep;
  }

  /** Which of its block's lines a thread works on. */
  int lineOf(int thread) {
    return rows ? Integer.divideUnsigned(thread, deep) : thread & (side - 1);
  }

  /** Its number among the threads of that line. */
  int layerOf(int thread) {
    return rows ? thread & (deep - 1) : Integer.divideUnsigned(thread, side);
  }
}
