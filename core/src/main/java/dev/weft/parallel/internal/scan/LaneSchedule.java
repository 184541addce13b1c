package dev.weft.parallel.internal.scan;

import static dev.weft.internal.tuning.Tuning.VECTOR;
import static dev.weft.parallel.internal.lanes.Vectors.isBefore;
import static dev.weft.parallel.internal.scan.ChunkSchedule.CHUNK;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.Fn2;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.IndexFn;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.parallel.internal.lanes.Vectors;

/** The schedule for a CPU with vectors: a block of one vector walks along each chunk. */
@Unchecked
public record LaneSchedule(Device device) implements Schedule {
  /** Vectors that are combined apart from the running total, which shortens its serial chain. */
  private static final int GROUP = 4;

  /** Segments with a lower mean length would not repay the totals across the lanes. */
  private static final int MIN_MEAN_LENGTH = 24;

  @Override
  public long parts(Algebra<?> algebra, long length) {
    return Math.max(1, Math.ceilDiv(length, CHUNK));
  }

  @Override
  public <A, C> void reduceParts(
      Accumulation<A, C> how, long length, IndexFn<A> source, TotalSink<A> sink) {
    reduceRanges(
        how,
        parts(how.near(), length),
        chunk -> Math.min(chunk * CHUNK, length),
        source,
        (chunk, total) -> sink.accept(chunk, how.narrow().apply(total)));
  }

  /** Whether the segments can keep the cores busy, as each is reduced by one. */
  public boolean suitsSegments(long length, long count) {
    int cores = device.capabilities().multiprocessors();
    return count <= Vectors.MAX_BLOCKS && (count >= cores || length <= count * CHUNK);
  }

  /**
   * Gives the sink the total of each segment.
   *
   * @param offsets one more than there are segments, from 0 to {@code length}
   */
  public <A, C> void reduceSegments(
      Accumulation<A, C> how,
      long length,
      long count,
      IndexFn<Long> offsets,
      IndexFn<A> source,
      TotalSink<A> sink) {
    TotalSink<C> narrowing = (segment, total) -> sink.accept(segment, how.narrow().apply(total));
    if (length >= count * MIN_MEAN_LENGTH) {
      reduceRanges(how, count, offsets, source, narrowing);
      return;
    }
    device.forEachLong(
        count,
        segment -> {
          C total = how.far().identity();
          long end = offsets.apply(segment + 1);
          for (long i = offsets.apply(segment); i < end; i++)
            total = how.append(total, source.apply(i));
          narrowing.accept(segment, total);
        });
  }

  /**
   * Gives the sink the first element that none is better than, and its index. No index is carried:
   * the best value of each chunk tells which one to search.
   *
   * @param choosing combines two values to the better. Its identity is the first element
   */
  public <A> void findBest(
      Algebra<A> choosing,
      Fn2<A, A, Boolean> better,
      long length,
      IndexFn<A> source,
      TotalSink<A> sink) {
    Accumulation<A, A> how = Accumulation.in(choosing).commuting();
    long chunks = parts(choosing, length);
    try (I32Array bests = I32Array.uninitialized(device, chunks * choosing.words())) {
      reduceParts(how, length, source, (chunk, best) -> choosing.write(bests, chunk, best));
      device.launch(
          Grid.of(1, VECTOR),
          t -> {
            long winner = 0;
            A best = choosing.read(bests, 0);
            for (long chunk = 1; chunk < chunks; chunk++) {
              A next = choosing.read(bests, chunk);
              if (!better.apply(next, best)) continue;
              winner = chunk;
              best = next;
            }
            Lanes lanes = t.lanes(VECTOR);
            long end = Math.min((winner + 1) * CHUNK, length);
            long found = end - 1;
            for (long at = winner * CHUNK; at < end; at += VECTOR) {
              boolean loses = true;
              if (isBefore(lanes, at, end))
                loses = better.apply(best, source.apply(at + lanes.rank()));
              long ties = lanes.ballot(!loses);
              if (ties == 0) continue;
              found = at + Long.numberOfTrailingZeros(ties);
              break;
            }
            if (lanes.rank() == 0) sink.accept(found, source.apply(found));
          });
    }
  }

  @Override
  public <A, C> void scan(
      Accumulation<A, C> how, long length, IndexFn<A> source, PrefixSink<A> sink) {
    if (length == 0) return;
    Algebra<C> far = how.far();
    long chunks = parts(far, length);
    try (I32Array carries = I32Array.uninitialized(device, chunks * far.words())) {
      reduceRanges(
          how, chunks - 1, c -> c * CHUNK, source, (c, total) -> far.write(carries, c + 1, total));
      if (chunks > 1) device.forEach(1, _ -> ChunkSchedule.accumulate(far, carries, chunks));
      device.launch(
          Grid.of(chunks, VECTOR),
          t -> {
            long from = (long) t.block() * CHUNK;
            C carry = from == 0 ? far.identity() : far.read(carries, t.block());
            scan(t.lanes(VECTOR), how, carry, source, from, Math.min(from + CHUNK, length), sink);
          });
    }
  }

  private <A, C> void reduceRanges(
      Accumulation<A, C> how,
      long count,
      IndexFn<Long> offsets,
      IndexFn<A> source,
      TotalSink<C> sink) {
    if (count == 0) return;
    Const<Boolean> commutes = Const.of(how.commutes());
    device.launch(
        Grid.of(count, VECTOR),
        t -> {
          Lanes lanes = t.lanes(VECTOR);
          long from = offsets.apply(t.block());
          long to = offsets.apply(t.block() + 1L);
          C total =
              commutes.get()
                  ? inAnyOrder(lanes, how, source, from, to)
                  : inOrder(lanes, how, source, from, to);
          if (lanes.rank() == 0) sink.accept(t.block(), total);
        });
  }

  /** Each lane keeps a total of its own. */
  private static <A, C> C inAnyOrder(
      Lanes lanes, Accumulation<A, C> how, IndexFn<A> source, long from, long to) {
    Algebra<A> near = how.near();
    C total = how.far().identity();
    long at = from;
    // Larger values have enough work in one vector, and would run out of registers.
    for (; near.words() <= 2 && at <= to - GROUP * VECTOR; at += GROUP * VECTOR) {
      long i = at + lanes.rank();
      A early = near.combine(source.apply(i), source.apply(i + VECTOR));
      A late = near.combine(source.apply(i + 2 * VECTOR), source.apply(i + 3 * VECTOR));
      total = how.append(total, near.combine(early, late));
    }
    for (; at < to; at += VECTOR) total = how.append(total, element(lanes, near, source, at, to));
    return how.far().total(lanes, how.far().inclusiveScan(lanes, total));
  }

  private static <A, C> C inOrder(
      Lanes lanes, Accumulation<A, C> how, IndexFn<A> source, long from, long to) {
    Algebra<A> near = how.near();
    C total = how.far().identity();
    for (long at = from; at < to; at += VECTOR) {
      A through = scanVector(lanes, near, element(lanes, near, source, at, to));
      total = how.append(total, near.total(lanes, through));
    }
    return total;
  }

  private static <A, C> void scan(
      Lanes lanes,
      Accumulation<A, C> how,
      C carry,
      IndexFn<A> source,
      long from,
      long to,
      PrefixSink<A> sink) {
    Algebra<A> near = how.near();
    for (long at = from; at < to; at += VECTOR) {
      A element = element(lanes, near, source, at, to);
      A inclusive = scanVector(lanes, near, element);
      A before = how.narrow().apply(how.append(carry, near.exclusive(lanes, inclusive)));
      A through = how.narrow().apply(how.append(carry, inclusive));
      if (isBefore(lanes, at, to)) sink.accept(at + lanes.rank(), element, before, through);
      carry = how.append(carry, near.total(lanes, inclusive));
    }
  }

  /** Written out, as a loop within a loop takes long to translate. */
  private static <A> A scanVector(Lanes lanes, Algebra<A> algebra, A value) {
    value = algebra.scanStep(lanes, value, 1);
    value = algebra.scanStep(lanes, value, 2);
    value = algebra.scanStep(lanes, value, 4);
    return algebra.scanStep(lanes, value, 8);
  }

  private static <A> A element(Lanes lanes, Algebra<A> near, IndexFn<A> source, long at, long to) {
    return isBefore(lanes, at, to) ? source.apply(at + lanes.rank()) : near.identity();
  }
}
