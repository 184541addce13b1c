package dev.weft.parallel.internal.scan;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.IndexFn;
import dev.weft.internal.tuning.Tuning;
import java.io.Serializable;

/** How a device reduces and scans. Every other operation is a source and a sink for these two. */
public interface Schedule {
  /** Takes the total of one part of a sequence. */
  interface TotalSink<A> extends Serializable {
    void accept(long part, A total);
  }

  /** Takes an element with the totals up to it, without and with the element itself. */
  interface PrefixSink<A> extends Serializable {
    void accept(long index, A element, A before, A through);
  }

  static Schedule of(Device device) {
    if (Tuning.SCAN.cooperates(device)) return new TileSchedule(device);
    return Tuning.hasVectors(device) ? new LaneSchedule(device) : new ChunkSchedule(device);
  }

  Device device();

  /** The parts that {@link #reduceParts} cuts a sequence into. An empty one has one. */
  long parts(Algebra<?> algebra, long length);

  <A, C> void reduceParts(
      Accumulation<A, C> how, long length, IndexFn<A> source, TotalSink<A> sink);

  /** An element is read for the last time before the sink gets it, so the sink may overwrite it. */
  <A, C> void scan(Accumulation<A, C> how, long length, IndexFn<A> source, PrefixSink<A> sink);

  /** Gives the sink the total of the whole sequence, as part 0. */
  default <A> void reduce(
      Accumulation<A, ?> how, long length, IndexFn<A> source, TotalSink<A> sink) {
    Algebra<A> algebra = how.near();
    long parts = parts(algebra, length);
    if (parts == 1) {
      reduceParts(how, length, source, sink);
      return;
    }
    try (I32Array totals = I32Array.uninitialized(device(), parts * algebra.words())) {
      reduceParts(how, length, source, (part, total) -> algebra.write(totals, part, total));
      reduce(how, parts, part -> algebra.read(totals, part), sink);
    }
  }
}
