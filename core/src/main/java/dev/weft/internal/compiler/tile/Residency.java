package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Form;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a planned kernel uses a multiprocessor: its threads, their registers, and its shared memory.
 *
 * @param producers the threads beyond the kernel's own
 * @param blocks how many blocks are to run on a multiprocessor at once
 * @param consumerRegisters what the kernel's own threads take from the producers, or 0
 * @param offsets of each tile, or of its first stage
 * @param scratch where the waves put their sums for bulk stores
 * @param signals where the rings' signals start
 */
record Residency(
    int producers,
    int blocks,
    int consumerRegisters,
    Map<TileDeclaration, Integer> offsets,
    int stages,
    int scratch,
    int scratchBuffers,
    int signals,
    int sharedBytes) {
  static final int MAX_THREADS = 1024;
  static final int PRODUCER_REGISTERS = 40;
  static final int SCRATCH_BUFFER_BYTES = TeamLayout.WAVE_ROWS * 128;

  /** Of the only architecture with teams. Each block also costs 1 KiB of it. */
  private static final int SHARED_BYTES = 228 << 10;

  private static final int REGISTERS_OF_A_QUARTER = 512;
  private static final int MAX_REGISTERS = 248;

  /** For addresses and counters, beside the tiles. */
  private static final int SPARE_REGISTERS = 48;

  private static final int MAX_BLOCKS = 4;
  private static final int MAX_STAGES = 6;

  /** With fewer, a second block on the multiprocessor costs more than it hides. */
  private static final int ENOUGH_STAGES = 3;

  /** Null if the kernel does not fit. */
  static @Nullable Residency of(TeamPlan plan, int maxSharedBytes) {
    Form form = plan.kernel.form();
    int waves = form.blockSize() / TeamLayout.WAVE_SIZE;
    int registers =
        SPARE_REGISTERS
            + plan.products()
                    .map(product -> Objects.requireNonNull(product.sums()))
                    .distinct()
                    .mapToInt(Buffer::bytes)
                    .sum()
                / Integer.BYTES;
    int most = !plan.isPipelined() ? 1 : form.minBlocks() > 0 ? form.minBlocks() : MAX_BLOCKS;
    for (int blocks = most; blocks > 1; blocks--) {
      if (registersOfEach(blocks * (waves + 1)) < registers) continue;
      Residency shared =
          fit(
              plan,
              TeamLayout.WAVE_SIZE,
              blocks,
              0,
              Math.min(maxSharedBytes, SHARED_BYTES / blocks - 1024));
      if (shared != null && shared.stages >= ENOUGH_STAGES) return shared;
    }
    if (!plan.isPipelined()) return fit(plan, 0, form.minBlocks(), 0, maxSharedBytes);
    if (waves == TeamLayout.WAVES) return fit(plan, TeamLayout.WAVE_SIZE, 1, 0, maxSharedBytes);
    // Only a whole team can give up registers.
    int teams = waves / TeamLayout.WAVES;
    int pooled = registersOfEach(waves + TeamLayout.WAVES) * (teams + 1) - PRODUCER_REGISTERS;
    return fit(plan, TeamLayout.THREADS, 1, pooled / teams & -8, maxSharedBytes);
  }

  private static int registersOfEach(int waves) {
    return Math.min(MAX_REGISTERS, REGISTERS_OF_A_QUARTER / Math.ceilDiv(waves, 4) & -8);
  }

  /** The most stages that fit, and then the most scratch. */
  private static @Nullable Residency fit(
      TeamPlan plan, int producers, int blocks, int consumerRegisters, int room) {
    for (int stages = MAX_STAGES; stages > 0; stages--) {
      for (int buffers = 2; buffers > 0; buffers--) {
        Residency residency = layOut(plan, producers, blocks, consumerRegisters, stages, buffers);
        if (residency.sharedBytes <= room) return residency;
      }
    }
    return null;
  }

  private static Residency layOut(
      TeamPlan plan, int producers, int blocks, int consumerRegisters, int stages, int buffers) {
    Map<TileDeclaration, Integer> offsets = new HashMap<>();
    int end = TileDeclaration.arrayBytes(plan.kernel);
    for (TileDeclaration tile : plan.tiles()) {
      if (plan.operands.containsKey(tile)) continue;
      offsets.put(tile, end);
      end += tile.plainBytes();
    }
    end = Math.ceilDiv(end, Operand.ALIGNMENT) * Operand.ALIGNMENT;
    for (Operand operand : plan.operands.values()) {
      offsets.put(operand.tile(), end);
      end += operand.stageBytes() * (operand.isLoadedAgain() ? stages : operand.tile().stages());
    }
    int scratch = end;
    if (plan.hasBulkStores())
      end += plan.kernel.form().blockSize() / TeamLayout.WAVE_SIZE * buffers * SCRATCH_BUFFER_BYTES;
    int signals = end;
    end += plan.operands.size() * Ring.signalBytes(stages);
    return new Residency(
        producers, blocks, consumerRegisters, offsets, stages, scratch, buffers, signals, end);
  }

  int offset(TileDeclaration tile) {
    return Objects.requireNonNull(offsets.get(tile));
  }
}
