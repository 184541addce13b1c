package dev.weft.internal.cpu;

import dev.weft.internal.lang.Accesses;
import dev.weft.internal.runtime.FaultSink;
import dev.weft.internal.runtime.Launch;
import java.lang.foreign.ValueLayout;

/** What generated code knows about the thread that it runs as. */
final class Worker {
  final long[] words;
  long rangeStart;
  long rangeEnd;
  int threadIndex;
  int blockIndex;
  int blockCount;

  /** The address of the block's shared memory. */
  long shared;

  private final FaultSink faults;

  Worker(Launch launch) {
    words = launch.words();
    faults = launch.faults();
    blockCount = (int) launch.count();
  }

  boolean faultSeen() {
    return faults.faulted();
  }

  void fault(int message, long a, long b, long c, long d, long e, long f) {
    if (!faults.faulted()) faults.report(message, new long[] {a, b, c, d, e, f});
  }

  static void clear(long address, long bytes) {
    for (long at = 0; at < bytes; at += Long.BYTES)
      Accesses.EVERYTHING.set(ValueLayout.JAVA_LONG_UNALIGNED, address + at, 0);
  }
}
