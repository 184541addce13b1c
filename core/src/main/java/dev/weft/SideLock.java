package dev.weft;

import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Transparent;

/**
 * A lock between the host and a GPU that have no atomics in common. Each side first picks one of
 * its threads with its own atomics, and those two run Peterson's algorithm, on loads and stores
 * alone.
 */
@Transparent
final class SideLock {
  /** Each word has a cache line to itself, as a GPU may write a whole line back. */
  private static final long LINE = SyncWords.LINE_WORDS;

  private static final long TURN = 2 * LINE;
  private static final long HOST_MUTEX = 3 * LINE;

  final I32Array pinned;
  final I32Array deviceMutex;

  SideLock(Device device) {
    pinned = I32Array.pinned(device, 4 * LINE).allowConcurrentUse();
    deviceMutex = I32Array.zeros(device, 1).allowConcurrentUse();
  }

  void lock() {
    int side = Intrinsics.inKernel() ? 1 : 0;
    Backoff backoff = new Backoff();
    while (!(side == 1
        ? deviceMutex.compareAndSet(0, 0, 1)
        : pinned.compareAndSet(HOST_MUTEX, 0, 1))) backoff.pause(pinned);
    pinned.setOpaque(side * LINE, 1);
    pinned.setRelease(TURN, side);
    Kernels.fence(MemoryScope.SYSTEM);
    if (side == 1) {
      while (mustWait(side)) backoff.pause(pinned);
    } else {
      awaitTurnOnHost(backoff);
    }
  }

  /** An interrupted wait must not keep the lock. */
  private void awaitTurnOnHost(Backoff backoff) {
    try {
      while (mustWait(0)) backoff.pause(pinned);
    } catch (RuntimeException e) {
      unlock();
      throw e;
    }
  }

  private boolean mustWait(int side) {
    return pinned.getAcquire((1 - side) * LINE) == 1 && pinned.getAcquire(TURN) == side;
  }

  void unlock() {
    pinned.setRelease(Intrinsics.inKernel() ? LINE : 0, 0);
    // The next thread of this side must not raise the flag before it is seen to be down.
    Kernels.fence(MemoryScope.SYSTEM);
    if (Intrinsics.inKernel()) deviceMutex.setRelease(0, 0);
    else pinned.setRelease(HOST_MUTEX, 0);
  }
}
