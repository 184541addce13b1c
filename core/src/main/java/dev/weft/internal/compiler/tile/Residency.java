package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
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
 * @param stages of the tiles that a block loads again and again
 * @param otherStages of those that it loads once. With two, the next block's can be loaded ahead
 * @param scratch where the waves put their sums for bulk stores
 * @param signals where the rings' signals start
 */
record Residency(
    int producers,
    int blocks,
    int consumerRegisters,
    Map<TileDeclaration, Integer> offsets,
    int stages,
    int otherStages,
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

  /** A wave that multiplies alone also holds its factors' fragments. */
  private static final int FRAGMENT_REGISTERS = 32;

  private static final int MAX_BLOCKS = 4;
  private static final int MAX_STAGES = 6;

  /** With fewer, a second block on the multiprocessor costs more than it hides. */
  private static final int ENOUGH_STAGES = 3;

  /** Null if the kernel does not fit. */
  static @Nullable Residency of(TeamPlan plan, int maxSharedBytes) {
    Form form = plan.kernel.form();
    int waves = form.blockSize() / TeamLayout.WAVE_SIZE;
    int registers =
        (plan.products().findAny().isEmpty()
                ? SPARE_REGISTERS + FRAGMENT_REGISTERS
                : SPARE_REGISTERS)
            + Regions.instructions(plan.kernel.body(), Op.MATRIX_PRODUCT).stream()
                    .map(product -> product.access().buffer())
                    .distinct()
                    .mapToInt(Buffer::bytes)
                    .sum()
                / Integer.BYTES;
    int most = !plan.isPipelined() ? 1 : form.minBlocks() > 0 ? form.minBlocks() : MAX_BLOCKS;
    for (int blocks = most; blocks > 1; blocks--) {
      boolean pools = registersOfEach(blocks * (waves + 1)) < registers;
      if (pools && pooled(blocks, waves) < registers) continue;
      int room = Math.min(maxSharedBytes, SHARED_BYTES / blocks - 1024);
      Residency shared =
          pools
              ? fit(plan, TeamLayout.THREADS, blocks, pooled(blocks, waves), room)
              : fit(plan, TeamLayout.WAVE_SIZE, blocks, 0, room);
      if (shared != null && shared.stages >= ENOUGH_STAGES) return shared;
    }
    if (!plan.isPipelined()) return fit(plan, 0, form.minBlocks(), 0, maxSharedBytes);
    if (waves == TeamLayout.WAVES) return fit(plan, TeamLayout.WAVE_SIZE, 1, 0, maxSharedBytes);
    return fit(plan, TeamLayout.THREADS, 1, pooled(1, waves), maxSharedBytes);
  }

  /** The registers of a consumer if the producers are a whole team, which can give up its own. */
  private static int pooled(int blocks, int waves) {
    int teams = waves / TeamLayout.WAVES;
    int each = registersOfEach(blocks * (waves + TeamLayout.WAVES));
    return (each * (teams + 1) - PRODUCER_REGISTERS) / teams & -8;
  }

  private static int registersOfEach(int waves) {
    return Math.min(MAX_REGISTERS, REGISTERS_OF_A_QUARTER / Math.ceilDiv(waves, 4) & -8);
  }

  /** The best that fits. Stages come first, up to four. */
  private static @Nullable Residency fit(
      TeamPlan plan, int producers, int blocks, int consumerRegisters, int room) {
    // One instruction's sums must fit in the registers that a thread starts with.
    int waves = (plan.kernel.form().blockSize() + producers) / TeamLayout.WAVE_SIZE;
    int columns = registersOfEach(Math.max(1, blocks) * waves) * 2 - 64;
    if (plan.products()
        .map(product -> Objects.requireNonNull(TeamPlan.layoutOf(product, plan.kernel)))
        .anyMatch(layout -> layout.partColumns() > columns)) return null;
    List<Residency> all = new ArrayList<>();
    for (int stages = 1; stages <= MAX_STAGES; stages++) {
      for (int others = 1; others <= Math.min(2, stages); others++) {
        for (int buffers = 1; buffers <= 2; buffers++)
          all.add(layOut(plan, producers, blocks, consumerRegisters, stages, others, buffers));
      }
    }
    return all.stream()
        .filter(residency -> residency.sharedBytes <= room)
        .max(
            Comparator.comparingInt((Residency residency) -> Math.min(4, residency.stages))
                .thenComparingInt(Residency::otherStages)
                .thenComparingInt(Residency::scratchBuffers)
                .thenComparingInt(Residency::stages))
        .orElse(null);
  }

  private static Residency layOut(
      TeamPlan plan,
      int producers,
      int blocks,
      int consumerRegisters,
      int stages,
      int others,
      int buffers) {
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
      end += operand.stageBytes() * stagesOf(operand, stages, others);
    }
    int scratch = end;
    if (plan.hasBulkStores())
      end += plan.kernel.form().blockSize() / TeamLayout.WAVE_SIZE * buffers * SCRATCH_BUFFER_BYTES;
    int signals = end;
    end += plan.operands.size() * Ring.signalBytes(stages);
    return new Residency(
        producers,
        blocks,
        consumerRegisters,
        offsets,
        stages,
        others,
        scratch,
        buffers,
        signals,
        end);
  }

  private static int stagesOf(Operand operand, int stages, int others) {
    if (!operand.isPipelined()) return operand.tile().stages();
    return operand.isLoadedAgain() ? stages : others;
  }

  int stagesOf(Operand operand) {
    return stagesOf(operand, stages, otherStages);
  }

  int offset(TileDeclaration tile) {
    return Objects.requireNonNull(offsets.get(tile));
  }
}
