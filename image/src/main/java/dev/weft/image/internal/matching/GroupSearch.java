package dev.weft.image.internal.matching;

import static dev.weft.image.internal.matching.DistanceTable.GROUP;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;

/**
 * Finds each query's nearest points, given a lower bound of its distances to each group of points.
 * As many lanes as a group has points take one query. They measure the groups with the least
 * bounds, and then any other that could still hold a nearer point.
 *
 * @param first the query that the first row of each array is for
 * @param open for each row, whether it is still to be found
 */
@Unchecked
record GroupSearch(
    DistanceTable table,
    long first,
    DeviceArray<Object> bounds,
    I32Array open,
    DeviceArray<Object> distances,
    I64Array indices) {
  /** The lanes hold the neighbours in registers. */
  static final int MAX_K = 250;

  /** With some more groups than neighbours, a few loose bounds do no harm. */
  private static final int SPARE_GROUPS = 4;

  private static final int BLOCK_SIZE = Tuning.NEAREST.blockSize();

  /**
   * @param key see {@link DistanceTable#key}
   */
  record Entry(long key, int index) {
    static final DType<Entry> TYPE = DType.of(Entry.class);

    boolean isBefore(Entry other) {
      return key < other.key || (key == other.key && index < other.index);
    }
  }

  /** The least entries so far, in order across the lanes. */
  private static final class Shortlist {
    private final Lanes lanes;
    private final int length;
    private final Entry[] held;
    private Entry last = none();

    Shortlist(Lanes lanes, int length, int perLane) {
      this.lanes = lanes;
      this.length = length;
      held = new Entry[perLane];
      for (int i = 0; i < held.length; i++) held[i] = none();
    }

    static Entry none() {
      return new Entry(Long.MAX_VALUE, Integer.MAX_VALUE);
    }

    /** Takes an entry from each lane. */
    void offer(Entry own) {
      for (long rest = lanes.ballot(own.isBefore(last)); rest != 0; ) {
        insert(lanes.shuffle(Entry.TYPE, own, Long.numberOfTrailingZeros(rest)));
        rest &= (rest - 1) & lanes.ballot(own.isBefore(last));
      }
    }

    private void insert(Entry entry) {
      Entry end = last;
      for (int i = held.length - 1; i >= 0; i--) {
        Entry passed = i > 0 && lanes.rank() == GROUP - 1 ? held[i - 1] : held[i];
        Entry before = lanes.shuffle(Entry.TYPE, passed, (lanes.rank() - 1) & (GROUP - 1));
        if (i + lanes.rank() > 0 && entry.isBefore(before)) held[i] = before;
        else if (entry.isBefore(held[i])) held[i] = entry;
        if (i == (length - 1) / GROUP) end = held[i];
      }
      last = lanes.shuffle(Entry.TYPE, end, (length - 1) % GROUP);
    }
  }

  /**
   * @param patience how many groups a query may measure beyond the first ones, or else it stays
   *     open
   */
  void run(int patience) {
    long rows = bounds.extent(0);
    Const<Integer> perLane = Const.of((int) Math.ceilDiv(indices.extent(1) + SPARE_GROUPS, GROUP));
    bounds
        .device()
        .launch(
            // Few blocks leave registers for many loads at once.
            Grid.covering(rows * GROUP, BLOCK_SIZE).withBlocksPerMultiprocessor(4),
            t -> {
              long row = t.longIndex() / GROUP;
              if (row < rows && open.get(row) != 0)
                search(t.lanes(GROUP), row, perLane.get(), patience);
            });
  }

  private void search(Lanes lanes, long row, int perLane, int patience) {
    int k = (int) indices.extent(1);
    int groups = (int) bounds.extent(1);
    Shortlist likely = new Shortlist(lanes, k + SPARE_GROUPS, perLane);
    for (int group = 0; group < groups; group += GROUP)
      likely.offer(bound(row, group + lanes.rank()));

    Shortlist nearest = new Shortlist(lanes, k, perLane);
    int measured = 0;
    for (int pass = 0; pass < 2; pass++) {
      Kernels.unroll(1);
      for (int group = 0; group < groups; group += GROUP) {
        Entry bound = bound(row, group + lanes.rank());
        boolean isDue = likely.last.isBefore(bound) == (pass == 1);
        for (long rest = lanes.ballot(isDue && bound.isBefore(nearest.last)); rest != 0; ) {
          if (pass == 1 && measured++ >= patience) return;
          nearest.offer(
              point(row, (group + Long.numberOfTrailingZeros(rest)) * GROUP + lanes.rank()));
          rest &= (rest - 1) & lanes.ballot(bound.isBefore(nearest.last));
        }
      }
    }
    for (int i = 0; i < perLane; i++) {
      int place = i * GROUP + lanes.rank();
      if (place >= k) continue;
      distances.store(row, place, table.distanceOf(nearest.held[i].key));
      indices.set(row, place, nearest.held[i].index);
    }
    lanes.barrier();
    if (lanes.rank() == 0) open.set(row, 0);
  }

  /** None of the group's points comes before it. */
  private Entry bound(long row, int group) {
    return group < bounds.extent(1)
        ? new Entry(DistanceTable.key(bounds.load(row, group)), group * GROUP)
        : Shortlist.none();
  }

  private Entry point(long row, int index) {
    return index < table.count()
        ? new Entry(DistanceTable.key(table.measure(first + row, index)), index)
        : Shortlist.none();
  }
}
