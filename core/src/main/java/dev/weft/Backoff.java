package dev.weft;

import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Transparent;
import dev.weft.internal.runtime.Transfers;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;

/** The pauses of one wait, which grow as it goes on. */
@Transparent
final class Backoff {
  private static final int FIRST_NANOS = 64;
  private static final int LAST_KERNEL_NANOS = 1024;
  private static final int LAST_HOST_NANOS = 500_000;

  /** The host spins while its pauses are shorter than a thread can sleep. */
  private static final int SHORTEST_SLEEP_NANOS = 20_000;

  private int nanos = FIRST_NANOS;

  /** Pauses a thread that waits for a change in {@code watched}. */
  void pause(DeviceArray<?> watched) {
    if (Intrinsics.inKernel()) {
      Intrinsics.spinWait(nanos);
      nanos = Math.min(2 * nanos, LAST_KERNEL_NANOS);
      return;
    }
    if (Thread.currentThread().isInterrupted())
      throw new CancellationException("The thread was interrupted while it waited");
    // The kernel that would have ended this wait may have faulted.
    Transfers.throwFaults(watched.memory);
    if (nanos < SHORTEST_SLEEP_NANOS) Thread.onSpinWait();
    else LockSupport.parkNanos(nanos);
    nanos = Math.min(nanos + nanos / 8, LAST_HOST_NANOS);
  }
}
