package dev.weft.internal.runtime;

import dev.weft.internal.lang.Accesses;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A region while it is lent out. It goes back when its last holder releases it. */
public final class Allocation {
  final DeviceRuntime device;
  final Region region;
  final long bytes;
  final boolean pinned;

  /** Whether its users order themselves, so that streams do not wait for each other over it. */
  volatile boolean concurrent;

  /** Whether it was made for real or complex numbers, so that an integer in it is part of one. */
  public volatile boolean holdsNumbers;

  /** A fault that spoilt it, once that has been thrown or logged. */
  volatile @Nullable Fault fault;

  volatile @Nullable Watchers watchers;

  /** Whether the collector had to end a hold on it. */
  volatile boolean dropped;

  private final @Nullable Pool pool;
  private final AtomicInteger holders = new AtomicInteger(1);

  /** Whether only recorded work has used it, so that a graph may put it elsewhere. */
  private volatile boolean movable;

  /** Memory without a pool is somebody else's, and is never freed. The caller holds it. */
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

  public long bytes() {
    return bytes;
  }

  public boolean isConcurrent() {
    return concurrent;
  }

  /** Whether only work that names it can reach it, and only in the order of that work. */
  public boolean isPrivate() {
    return pool != null && !pinned && !concurrent;
  }

  /** Waits for the work on it so far, and leaves later work unordered. */
  public void allowConcurrentUse() {
    fix();
    if (!concurrent) region.awaitHost(true);
    concurrent = true;
  }

  public long address() {
    return region.address;
  }

  boolean isHostVisible() {
    return pinned || device.info().hostMemory();
  }

  public MemorySegment segment() {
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

  /** Whether all work on it is known to have ended. */
  public boolean isIdle() {
    return region.conflicts(null, true).isEmpty();
  }

  public void awaitIdle() {
    region.awaitHost(true);
  }

  public boolean isHeld() {
    return holders.get() > 0;
  }

  public boolean tryRetain() {
    for (int count = holders.get(); count > 0; count = holders.get()) {
      if (holders.compareAndSet(count, count + 1)) return true;
    }
    return false;
  }

  public void retain() {
    if (!tryRetain()) throw closedError();
  }

  public void release() {
    if (holders.decrementAndGet() != 0) return;
    if (pool != null) {
      device.sites.remove(this);
      pool.giveBack(region);
    }
    device.faults.logOrphans();
  }

  /** Whether it is a sheet of {@link Counters}, which unrelated launches share. */
  boolean isCounters() {
    return device.counterPool.equals(pool);
  }

  void endHold(boolean byCollector) {
    if (byCollector) dropped = true;
    release();
  }

  void makeMovable() {
    movable = true;
  }

  /**
   * Says that its address or its contents matter from now on. If it was movable, the recording that
   * made it gains a hold.
   */
  public void fix() {
    if (movable && settle()) retain();
  }

  /** Ends the time in which it can be moved, and gives whether that had not ended. */
  public synchronized boolean settle() {
    boolean was = movable;
    movable = false;
    return was;
  }

  /** Has {@code reader} run once before the next write, unless it is collected first. */
  public void watch(Runnable reader) {
    Watchers.add(this, reader);
  }

  /** Must come before a write is submitted or recorded, outside any lock. */
  public void beforeWrite() {
    if (watchers != null) Watchers.tell(this);
  }

  /** New contents make an old fault irrelevant, once somebody has seen it. */
  void forgetKnownFault() {
    if (fault != null) fault = null;
  }

  static IllegalStateException closedError() {
    return new IllegalStateException(
        "The array has been closed, by close() or at the end of its Scope. Call keep() to let an array outlive its scope");
  }
}
