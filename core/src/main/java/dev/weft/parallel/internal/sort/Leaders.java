package dev.weft.parallel.internal.sort;

import static dev.weft.internal.tuning.Tuning.VECTOR;
import static dev.weft.parallel.internal.lanes.Vectors.isBefore;
import static dev.weft.parallel.internal.lanes.Vectors.present;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Lanes;
import dev.weft.Unchecked;

/**
 * Finds the few first keys of a range with one vector, which holds them in order. No winner comes
 * after the k-th of the lanes' first keys, and so little more than k keys are inserted.
 */
@Unchecked
final class Leaders {
  private Leaders() {}

  /** For each of the first {@code k} lanes, the place in the range of the key of its rank. */
  static <B> int find(
      Lanes lanes, KeyOrder<B> order, DeviceArray<B> keys, long first, int count, int k) {
    return find(new Bitonic<>(lanes, order.wordType()), order, keys, first, count, k);
  }

  private static <B, W> int find(
      Bitonic<W> network, KeyOrder<B> order, DeviceArray<B> keys, long first, int count, int k) {
    Lanes lanes = network.lanes();
    DType<W> type = network.type();
    int rank = lanes.rank();
    W best = network.greatest();
    for (int at = 0; at < count; at += VECTOR) {
      if (isBefore(lanes, at, count))
        best = type.min(best, order.signedOrdinal(type, keys.load(first + at + rank)));
    }
    W limit = lanes.shuffle(type, network.sorted(best), k - 1);
    best = network.greatest();
    int item = 0;
    int held = 0;
    for (int at = 0; at < count; at += VECTOR) {
      W own = network.greatest();
      if (isBefore(lanes, at, count)) own = order.signedOrdinal(type, keys.load(first + at + rank));
      // A tie with the last of k keys loses to it.
      long early =
          held < k
              ? ~lanes.ballot(type.lessThan(limit, own)) & present(at, count)
              : lanes.ballot(type.lessThan(own, limit));
      for (; early != 0; early &= early - 1) {
        int lane = Long.numberOfTrailingZeros(early);
        W next = lanes.shuffle(type, own, lane);
        int place =
            Math.min(held, Long.numberOfTrailingZeros(lanes.ballot(type.lessThan(next, best))));
        W lower = lanes.shuffleUp(type, best, 1);
        int lowerItem = lanes.shuffleUp(item, 1);
        int nextItem = at + lane;
        best = rank > place ? lower : best;
        item = rank > place ? lowerItem : item;
        best = rank == place ? next : best;
        item = rank == place ? nextItem : item;
        held++;
        if (held >= k) limit = lanes.shuffle(type, best, k - 1);
      }
    }
    return item;
  }
}
