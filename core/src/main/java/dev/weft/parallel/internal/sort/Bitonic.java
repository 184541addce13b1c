package dev.weft.parallel.internal.sort;

import static dev.weft.internal.tuning.Tuning.VECTOR;
import static dev.weft.parallel.internal.lanes.Vectors.isBefore;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import java.util.function.IntFunction;

/**
 * A sorting network for signed words of 32 or 64 bits, which a block of one vector runs. Every
 * comparison leaves the lesser word first, so vectors past the last need not exist.
 */
@Unchecked
record Bitonic<W>(Lanes lanes, DType<W> type) {
  W greatest() {
    return type.fromLong(Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * type.bytes()));
  }

  /** The word that belongs at this lane's rank. */
  W sorted(W word) {
    word = exchange(word, 1);
    word = exchange(exchange(word, 3), 1);
    word = exchange(exchange(exchange(word, 7), 2), 1);
    return exchange(exchange(exchange(exchange(word, 15), 4), 2), 1);
  }

  /** Leaves a source's words in order in a shared array, which has room for whole vectors. */
  void sort(int count, IntFunction<W> source, DeviceArray<W> words) {
    int rank = lanes.rank();
    lanes.barrier();
    for (int at = 0; at < count; at += VECTOR) {
      W word = greatest();
      if (isBefore(lanes, at, count)) word = source.apply(at + rank);
      words.store(at + rank, sorted(word));
    }
    // One loop takes all steps of all merges, as deeper ones take long to translate.
    int run = VECTOR;
    int distance = run;
    while (run < count) {
      if (distance == run) {
        // The greater words stay reversed, which leaves them bitonic.
        for (int at = run; at < count; at = (at + VECTOR) | run) {
          W late = lanes.shuffleXor(type, words.load(at + rank), VECTOR - 1);
          order(words, (at ^ (2 * run - VECTOR)) + rank, at + rank, late);
        }
      } else if (distance >= VECTOR) {
        for (int at = distance; at < count; at = (at + VECTOR) | distance)
          order(words, at - distance + rank, at + rank, words.load(at + rank));
      } else {
        for (int at = 0; at < count; at += VECTOR)
          words.store(at + rank, merged(words.load(at + rank)));
        run *= 2;
        distance = 2 * run;
      }
      distance >>= 1;
    }
    lanes.barrier();
  }

  private W merged(W word) {
    return exchange(exchange(exchange(exchange(word, 8), 4), 2), 1);
  }

  private void order(DeviceArray<W> words, int first, int second, W late) {
    W early = words.load(first);
    words.store(first, type.min(early, late));
    words.store(second, type.max(early, late));
  }

  /** With the lane whose rank differs in these bits. */
  private W exchange(W word, int bits) {
    W other = lanes.shuffleXor(type, word, bits);
    W least = type.min(word, other);
    W most = type.max(word, other);
    return (lanes.rank() & Integer.highestOneBit(bits)) == 0 ? least : most;
  }
}
