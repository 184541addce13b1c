package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Fn2;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Unchecked;
import java.io.Serializable;
import java.util.List;

/**
 * One pass over the indices of vectors that may update them, and reduces two numbers on the way.
 * Parts are reduced first and then their results, in a fixed order, so results repeat exactly.
 */
@Unchecked
final class Sweep {
  private static final int BLOCK_SIZE = 256;
  private static final int MIN_INDICES_PER_THREAD = 4;

  /** The indices in a part on a device without hardware lanes. */
  private static final int CHUNK_SIZE = 1 << 14;

  record Pair(double first, double second) {
    static Pair zero() {
      return new Pair(0, 0);
    }

    Pair plus(Pair other) {
      return new Pair(first + other.first, second + other.second);
    }

    Pair max(Pair other) {
      return new Pair(Math.max(first, other.first), Math.max(second, other.second));
    }
  }

  /** The work at one index, and its share of the result. */
  interface Term extends Serializable {
    Pair apply(int index);
  }

  /** Decides on the device whether a sweep does anything. Only its sink may change the answer. */
  interface Condition extends Serializable {
    boolean holds();
  }

  /** Takes the result, on one thread of the device. */
  interface Sink extends Serializable {
    void accept(Pair result);
  }

  private final Device device;
  private final int length;
  private final boolean cooperative;
  private final int parts;
  private final DeviceArray<Pair> partials;
  private final DeviceArray<Pair> result;

  Sweep(Device device, int length, boolean cooperative) {
    this.device = device;
    this.length = length;
    this.cooperative = cooperative;
    parts = cooperative ? blocks(device, length) : Math.ceilDiv(length, CHUNK_SIZE);
    partials = DeviceArray.uninitialized(device, DType.of(Pair.class), parts);
    result = DeviceArray.uninitialized(device, DType.of(Pair.class), 1);
  }

  List<DeviceArray<?>> arrays() {
    return List.of(partials, result);
  }

  /** Sums the terms into a sink, without waiting for the device. */
  void sumIf(Condition condition, Term term, Sink sink) {
    reduce(condition, term, Pair::plus, sink);
  }

  /** Waits for the sums of the terms. */
  Pair sum(Term term) {
    return reduceToHost(term, Pair::plus);
  }

  /** Waits for the greatest of terms that are not negative. Any NaN gives NaN. */
  Pair max(Term term) {
    return reduceToHost(term, Pair::max);
  }

  private Pair reduceToHost(Term term, Fn2<Pair, Pair, Pair> operator) {
    reduce(() -> true, term, operator, total -> result.store(0, total));
    return result.load(0);
  }

  private void reduce(Condition condition, Term term, Fn2<Pair, Pair, Pair> operator, Sink sink) {
    if (cooperative) reduceInBlocks(condition, term, operator, sink);
    else reduceInChunks(condition, term, operator, sink);
  }

  private void reduceInBlocks(
      Condition condition, Term term, Fn2<Pair, Pair, Pair> operator, Sink sink) {
    device.launch(
        Grid.of(parts, BLOCK_SIZE),
        t -> {
          if (!condition.holds()) return;
          Pair partial = foldBlock(t, length, term, operator);
          if (t.indexInBlock() == 0) partials.store(t.block(), partial);
        });
    device.launch(
        Grid.of(1, BLOCK_SIZE),
        t -> {
          if (!condition.holds()) return;
          Pair total = foldBlock(t, parts, part -> partials.load(part), operator);
          if (t.indexInBlock() == 0) sink.accept(total);
        });
  }

  private void reduceInChunks(
      Condition condition, Term term, Fn2<Pair, Pair, Pair> operator, Sink sink) {
    device.forEach(
        parts,
        part -> {
          int from = part * CHUNK_SIZE;
          if (condition.holds())
            partials.store(
                part, fold(from, Math.min(from + CHUNK_SIZE, length), 1, term, operator));
        });
    device.forEach(
        1,
        _ -> {
          if (condition.holds())
            sink.accept(fold(0, parts, 1, part -> partials.load(part), operator));
        });
  }

  private static Pair foldBlock(
      KernelThread t, int count, Term term, Fn2<Pair, Pair, Pair> operator) {
    Pair own = fold(t.index(), count, t.blockCount() * BLOCK_SIZE, term, operator);
    return t.reduce(DType.of(Pair.class), own, operator);
  }

  private static Pair fold(int from, int to, int step, Term term, Fn2<Pair, Pair, Pair> operator) {
    Pair total = Pair.zero();
    for (int i = from; i < to; i += step) total = operator.apply(total, term.apply(i));
    return total;
  }

  /** At most as many blocks as the device runs at once. */
  private static int blocks(Device device, int length) {
    int threads =
        device.capabilities().multiprocessors() * device.capabilities().threadsPerMultiprocessor();
    return Math.min(
        Math.ceilDiv(length, BLOCK_SIZE * MIN_INDICES_PER_THREAD),
        Math.ceilDiv(threads, BLOCK_SIZE));
  }
}
