package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.process.ParallelFor;
import java.lang.foreign.Arena;
import java.lang.ref.Reference;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** Shares the items or blocks of a launch among the cores. */
final class Pieces {
  private static final int PIECES_PER_CORE = 16;

  private Pieces() {}

  /**
   * Each piece but the last has at least {@code least} of them, and a multiple of {@code unit}.
   *
   * @param inOrder whether one may wait for an earlier one
   */
  static void run(RangeCode code, Launch launch, long least, int unit, boolean inOrder) {
    long total = launch.count();
    long share = Math.max(least, Math.ceilDiv(total, ParallelFor.CORES * PIECES_PER_CORE));
    long size = Math.ceilDiv(share, unit) * unit;
    int count = (int) Math.ceilDiv(total, size);
    Consumer<IntSupplier> work =
        pieces -> {
          try (Arena arena = Arena.ofConfined()) {
            RangeCode.Runner runner = code.start(launch, arena);
            for (int piece; (piece = pieces.getAsInt()) >= 0; )
              runner.run(piece * size, Math.min((piece + 1) * size, total));
          }
        };
    try {
      if (inOrder) ParallelFor.run(count, work);
      else ParallelFor.runUnordered(count, work);
    } finally {
      // It owns the tables and the pages that the running code knows only by address.
      Reference.reachabilityFence(code);
    }
  }
}
