package dev.weft.internal.backend.gpu;

import dev.weft.internal.compiler.tile.BulkCopies;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A kernel's bulk copies, and the same kernel without them for launches that they do not suit. */
final class BulkVariant {
  final BulkCopies copies;
  private final long maxBlocks;
  private final Supplier<GpuKernel> compileFallback;
  private volatile @Nullable GpuKernel fallback;

  BulkVariant(BulkCopies copies, int multiprocessors, Supplier<GpuKernel> compileFallback) {
    this.copies = copies;
    this.compileFallback = compileFallback;
    maxBlocks =
        copies.persistentBlocks() == 0
            ? Long.MAX_VALUE
            : (long) copies.persistentBlocks() * multiprocessors;
  }

  /** How many blocks to start for a grid. */
  long blocks(long ofGrid) {
    return Math.ceilDiv(Math.min(ofGrid, maxBlocks), copies.cluster()) * copies.cluster();
  }

  /** Graphs refer to its code, so once there is one it stays. */
  GpuKernel fallback() {
    GpuKernel known = fallback;
    if (known != null) return known;
    GpuKernel compiled = compileFallback.get();
    synchronized (this) {
      if (fallback == null) fallback = compiled;
      return Objects.requireNonNull(fallback);
    }
  }
}
