package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.process.ParallelFor;
import java.lang.foreign.Arena;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** Shares the items or blocks of one kernel's launches among the cores. */
final class Pieces {
  private static final int PIECES_PER_CORE = 16;

  /** Less work than this takes longer if it is shared. */
  private static final long BRIEF_NANOS = 5_000;

  private static final int ENOUGH_BRIEF_RUNS = 16;

  /** How many of the kernel's latest launches were brief. It is only a hint, and has no lock. */
  private int briefRuns;

  /**
   * Each piece but the last has at least {@code least} of them, and a multiple of {@code unit}.
   *
   * @param inOrder whether one may wait for an earlier one
   */
  void run(RangeCode code, Launch launch, long least, int unit, boolean inOrder) {
    long share = Math.max(least, Math.ceilDiv(launch.count(), ParallelFor.CORES * PIECES_PER_CORE));
    long size = Math.ceilDiv(share, unit) * unit;
    try {
      boolean alone = size >= launch.count() || (briefRuns >= ENOUGH_BRIEF_RUNS && !inOrder);
      long done = alone ? startAlone(code, launch, size) : 0;
      if (done < launch.count()) share(code, launch, done, size, inOrder);
    } finally {
      // It owns the tables and the pages that the running code knows only by address.
      Reference.reachabilityFence(code);
    }
  }

  /** Runs ever longer stretches while the launch stays brief, and gives how far it came. */
  private long startAlone(RangeCode code, Launch launch, long size) {
    long total = launch.count();
    try (Arena arena = Arena.ofConfined()) {
      RangeCode.Runner runner = code.start(launch, arena);
      long start = size < total ? System.nanoTime() : 0;
      for (long done = 0, end = size; ; done = end, end = done + Math.min(3 * done, total - done)) {
        runner.run(done, Math.min(end, total));
        if (end >= total) return total;
        // What is left may take so much longer than what has run.
        if ((double) (System.nanoTime() - start) * (double) total
            > 4.0 * BRIEF_NANOS * (double) end) {
          briefRuns = 0;
          return end;
        }
      }
    }
  }

  private void share(RangeCode code, Launch launch, long first, long size, boolean inOrder) {
    long total = launch.count();
    int count = (int) Math.ceilDiv(total - first, size);
    AtomicLong nanos = new AtomicLong();
    Consumer<IntSupplier> work =
        pieces -> {
          try (Arena arena = Arena.ofConfined()) {
            RangeCode.Runner runner = code.start(launch, arena);
            long start = System.nanoTime();
            for (int piece; (piece = pieces.getAsInt()) >= 0; )
              runner.run(first + piece * size, Math.min(first + (piece + 1) * size, total));
            nanos.addAndGet(System.nanoTime() - start);
          }
        };
    if (inOrder) ParallelFor.run(count, work);
    else ParallelFor.runUnordered(count, work);
    briefRuns = nanos.get() < BRIEF_NANOS ? Math.min(briefRuns + 1, ENOUGH_BRIEF_RUNS) : 0;
  }
}
