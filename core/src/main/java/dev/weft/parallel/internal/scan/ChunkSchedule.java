package dev.weft.parallel.internal.scan;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.IndexFn;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.parallel.internal.scan.Schedule.PrefixSink;

/** The schedule for devices without lanes: a chunk for each index of a forEach. */
@Unchecked
record ChunkSchedule(Device device) implements Schedule {
  /** It is fixed, so that results do not depend on the number of cores. */
  static final int CHUNK = 1 << 14;

  /** Elements that are combined apart from the running total, which shortens its serial chain. */
  private static final int GROUP = 8;

  @Override
  public long parts(Algebra<?> algebra, long length) {
    return Math.max(1, Math.ceilDiv(length, CHUNK));
  }

  @Override
  public <A, C> void reduceParts(
      Accumulation<A, C> how, long length, IndexFn<A> source, TotalSink<A> sink) {
    device.forEachLong(
        parts(how.near(), length),
        chunk -> sink.accept(chunk, how.narrow().apply(total(how, length, source, chunk))));
  }

  @Override
  public <A, C> void scan(
      Accumulation<A, C> how, long length, IndexFn<A> source, PrefixSink<A> sink) {
    if (length == 0) return;
    Algebra<C> far = how.far();
    long chunks = parts(far, length);
    try (I32Array carries = I32Array.uninitialized(device, chunks * far.words())) {
      device.forEachLong(
          chunks - 1, chunk -> far.write(carries, chunk + 1, total(how, length, source, chunk)));
      device.forEach(1, _ -> accumulate(far, carries, chunks));
      device.forEachLong(
          chunks,
          chunk -> {
            C before = far.read(carries, chunk);
            long first = chunk * CHUNK;
            int count = (int) Math.min(CHUNK, length - first);
            for (int k = 0; k < count; k++) {
              A element = source.apply(first + k);
              C through = how.append(before, element);
              sink.accept(
                  first + k, element, how.narrow().apply(before), how.narrow().apply(through));
              before = through;
            }
          });
    }
  }

  /** Turns the total of the chunk before each chunk into that of all chunks before it. */
  static <C> void accumulate(Algebra<C> far, I32Array carries, long chunks) {
    C total = far.identity();
    far.write(carries, 0, total);
    for (long chunk = 1; chunk < chunks; chunk++) {
      total = far.combine(total, far.read(carries, chunk));
      far.write(carries, chunk, total);
    }
  }

  private static <A, C> C total(
      Accumulation<A, C> how, long length, IndexFn<A> source, long chunk) {
    long first = chunk * CHUNK;
    int count = (int) Math.min(CHUNK, length - first);
    int grouped = count - count % GROUP;
    C total = how.far().identity();
    for (int k = 0; k < grouped; k += GROUP) {
      A group = source.apply(first + k);
      for (int j = 1; j < GROUP; j++) {
        Kernels.unroll();
        group = how.near().combine(group, source.apply(first + k + j));
      }
      total = how.append(total, group);
    }
    for (int k = grouped; k < count; k++) total = how.append(total, source.apply(first + k));
    return total;
  }
}
