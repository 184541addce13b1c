package dev.weft;

import dev.weft.internal.runtime.Pool;
import java.util.Map;

/** The use of a device's memory at one moment. Sizes are rounded up as the pool rounds them. */
public final class MemoryStatistics {
  private final Pool.Statistics pool;
  private final long freeBytes;
  private final long totalBytes;
  private final Map<StackTraceElement, Long> bySite;

  MemoryStatistics(
      Pool.Statistics pool, long freeBytes, long totalBytes, Map<StackTraceElement, Long> bySite) {
    this.bySite = bySite;
    this.pool = pool;
    this.freeBytes = freeBytes;
    this.totalBytes = totalBytes;
  }

  /** What open arrays hold. */
  public long usedBytes() {
    return pool.usedBytes();
  }

  /** The most that {@link #usedBytes} has been. */
  public long peakUsedBytes() {
    return pool.peakUsedBytes();
  }

  /** What the pool holds: open arrays, and memory kept for the next ones. */
  public long reservedBytes() {
    return pool.reservedBytes();
  }

  /** How many allocations the pool has served. */
  public long allocations() {
    return pool.allocations();
  }

  /** How many of those needed new memory from the driver. */
  public long driverAllocations() {
    return pool.backendAllocations();
  }

  /** What the driver has left. On the host, it is the total less what the pool holds. */
  public long freeBytes() {
    return freeBytes;
  }

  /** All of the device's memory. */
  public long totalBytes() {
    return totalBytes;
  }

  /**
   * The bytes of open arrays, pinned ones too, by the line that allocated them, with the most
   * first. That is the innermost line outside Weft. It is empty unless {@code WEFT_TRACK_MEMORY} is
   * set, which costs a walk of the stack for each allocation.
   */
  public Map<StackTraceElement, Long> bytesBySite() {
    return bySite;
  }

  @Override
  public String toString() {
    return usedBytes()
        + " bytes used, "
        + reservedBytes()
        + " reserved, "
        + freeBytes
        + " of "
        + totalBytes
        + " free";
  }
}
