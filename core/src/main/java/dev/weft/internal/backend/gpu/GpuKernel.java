package dev.weft.internal.backend.gpu;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.passes.GridSchedule;
import org.jspecify.annotations.Nullable;

/**
 * A loaded kernel.
 *
 * @param parameterWords the launch word of each parameter
 * @param interleavesFrom the count from which a thread takes several items
 * @param cooperative whether the driver is to promise that all its blocks run at once
 * @param startsEarly whether it waits for the kernel before it by itself
 */
@SuppressWarnings("ArrayRecordComponent") // Read at every launch, and never compared.
record GpuKernel(
    Modules.Function function,
    Form form,
    int blockSize,
    int sharedBytes,
    int[] parameterWords,
    boolean canFault,
    long interleavesFrom,
    int residentBlocks,
    boolean cooperative,
    boolean startsEarly,
    @Nullable BulkVariant bulk)
    implements Backend.Executable {
  /** HIP takes fewer than 2^32 threads in each dimension of a grid. */
  private static final long MAX_ROW_BLOCKS = (1L << 31) / GridSchedule.BLOCK_SIZE;

  @Override
  public void prepare(long[] words) {
    if (bulk != null && !bulk.copies.suit(words)) bulk.fallback();
  }

  /** Decides how many items a block takes, and gives the number of blocks. */
  long layOut(long[] words) {
    long blocks = GridSchedule.layOut(form, words, words[LaunchWords.COUNT] >= interleavesFrom);
    return bulk == null ? blocks : bulk.blocks(blocks);
  }

  /** Into how many rows the blocks are folded. */
  long rows(long blocks) {
    return form.cooperative() ? 1 : Math.ceilDiv(blocks, MAX_ROW_BLOCKS);
  }
}
