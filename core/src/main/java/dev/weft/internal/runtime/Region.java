package dev.weft.internal.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Memory from the back end, and the work that last used it. The record outlives a free, which is
 * what makes the pool stream-ordered.
 */
final class Region {
  /** A stream's work up to and including one operation. */
  record Stamp(OrderedStream stream, long sequence) {
    boolean isDone() {
      return stream.isDone(sequence);
    }
  }

  final long address;
  final long bytes;
  private volatile @Nullable OrderedStream soleStream;
  private @Nullable Stamp write;
  private final List<Stamp> reads = new ArrayList<>(1);

  Region(long address, long bytes) {
    this.address = address;
    this.bytes = bytes;
  }

  /** Whether all its work is in one stream, as is usual. It takes no lock. */
  boolean isOnlyIn(OrderedStream stream) {
    return soleStream == stream;
  }

  synchronized void note(Stamp stamp, boolean writes) {
    OrderedStream sole = writes || soleStream == stamp.stream ? stamp.stream : null;
    if (soleStream != sole) soleStream = sole;
    if (writes) {
      // Threads that share a stream can come here out of order.
      if (write == null || write.stream != stamp.stream || write.sequence < stamp.sequence)
        write = stamp;
      reads.clear();
    } else {
      reads.removeIf(
          earlier ->
              (earlier.stream == stamp.stream && earlier.sequence < stamp.sequence)
                  || earlier.isDone());
      reads.add(stamp);
    }
  }

  /** The unfinished work outside {@code stream} that must come before a new use. */
  synchronized List<Stamp> conflicts(@Nullable OrderedStream stream, boolean writes) {
    List<Stamp> conflicts =
        write != null && write.stream != stream && !write.isDone() ? List.of(write) : List.of();
    for (int i = 0; writes && i < reads.size(); i++) {
      Stamp read = reads.get(i);
      if (read.stream != stream && !read.isDone())
        conflicts = Stream.concat(conflicts.stream(), Stream.of(read)).toList();
    }
    return conflicts;
  }

  /** Waits until the host may touch the memory. */
  void awaitHost(boolean writes) {
    for (Stamp stamp : conflicts(null, writes)) stamp.stream.drain();
  }
}
