package dev.weft.internal.runtime;

import dev.weft.internal.lang.Accesses;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A region while it is lent out. It goes back when it is closed and no call is using it. */
public final class Allocation implements AutoCloseable {
  final DeviceRuntime device;
  final Region region;
  final long bytes;
  final boolean pinned;

  /** Whether its users order themselves, so that streams do not wait for each other over it. */
  volatile boolean concurrent;

  /** The fault of a kernel that wrote here. */
  volatile @Nullable Fault fault;

  private final @Nullable Pool pool;
  private final AtomicInteger holders = new AtomicInteger(1);
  private final AtomicBoolean closed = new AtomicBoolean();

  /** Memory without a pool is somebody else's, and is never freed. */
  Allocation(DeviceRuntime device, @Nullable Pool pool, Region region, long bytes, boolean pinned) {
    this.device = device;
    this.pool = pool;
    this.region = region;
    this.bytes = bytes;
    this.pinned = pinned;
  }

  public DeviceRuntime device() {
    return device;
  }

  public boolean isPinned() {
    return pinned;
  }

  /** Waits for the work on it so far, and leaves later work unordered. */
  public void allowConcurrentUse() {
    checkOpen();
    if (!concurrent) region.awaitHost(true);
    concurrent = true;
  }

  long address() {
    return region.address;
  }

  boolean isHostVisible() {
    return pinned || device.info().hostMemory();
  }

  MemorySegment segment() {
    return isHostVisible()
        ? Accesses.EVERYTHING.asSlice(address(), bytes)
        : MemorySegment.ofAddress(address());
  }

  public boolean overlaps(Allocation other) {
    return this == other
        || (device == other.device
            && address() < other.address() + other.bytes
            && other.address() < address() + bytes);
  }

  public boolean isClosed() {
    return closed.get();
  }

  public void checkOpen() {
    if (isClosed()) throw closedError();
  }

  void retain() {
    checkOpen();
    for (int count = holders.get(); count > 0; count = holders.get()) {
      if (holders.compareAndSet(count, count + 1)) return;
    }
    throw closedError();
  }

  void release() {
    if (holders.decrementAndGet() == 0 && pool != null) pool.giveBack(region);
  }

  /** New contents make an old fault irrelevant, once somebody has seen it. */
  void forgetKnownFault() {
    Fault last = fault;
    if (last != null && last.isKnown()) fault = null;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) release();
  }

  private static IllegalStateException closedError() {
    return new IllegalStateException(
        "The array has been closed, by close() or at the end of its Scope. Call keep() to let an array outlive its scope");
  }
}
