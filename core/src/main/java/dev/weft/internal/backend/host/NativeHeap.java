package dev.weft.internal.backend.host;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.foreign.CLibrary;
import dev.weft.internal.lang.Accesses;
import java.lang.foreign.MemorySegment;

/**
 * The C heap. An arena would zero what it hands out, stop every thread to free it, and count
 * against the JVM's limit on direct memory.
 */
final class NativeHeap {
  private static final MemorySegment MALLOC = CLibrary.function("malloc");
  private static final MemorySegment FREE = CLibrary.function("free");
  private static final long HUGE_PAGE = 2 << 20;
  private static final int WANTS_HUGE_PAGES = 14;
  private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

  private NativeHeap() {}

  /** An aligned address, or 0. The word before it holds what {@code malloc} gave. */
  static long allocate(long bytes, long alignment) {
    long raw = CLibrary.call(MALLOC, bytes + alignment, 0, 0);
    if (raw == 0) return 0;
    long aligned = (raw + alignment) & -alignment;
    Accesses.EVERYTHING.set(JAVA_LONG, aligned - Long.BYTES, raw);
    // Linux often gives huge pages only when asked. They spare most page faults and TLB misses.
    long page = Math.ceilDiv(aligned, HUGE_PAGE) * HUGE_PAGE;
    if (LINUX && bytes >= 2 * HUGE_PAGE) {
      long whole = (aligned + bytes - page) & -HUGE_PAGE;
      long _ = CLibrary.call(CLibrary.function("madvise"), page, whole, WANTS_HUGE_PAGES);
    }
    return aligned;
  }

  static void free(long address) {
    long _ = CLibrary.call(FREE, Accesses.EVERYTHING.get(JAVA_LONG, address - Long.BYTES), 0, 0);
  }
}
