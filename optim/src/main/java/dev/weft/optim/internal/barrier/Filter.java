package dev.weft.optim.internal.barrier;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.optim.internal.barrier.Point.Value;

/** What the line search remembers of earlier points, on the device. A trial must beat them all. */
@Unchecked
final class Filter {
  static final double INFEASIBILITY_MARGIN = 1e-5;
  static final double MERIT_MARGIN = 1e-8;

  /** It gains at most one entry an iteration. When it is full, it forgets the oldest. */
  static final int CAPACITY = 4096;

  private final RecordArray<Entry> entries;
  private final I32Array count;

  record Entry(double infeasibility, double merit) {
    /** What a trial must beat to be clearly better than a point. */
    static Entry below(Value point, double mu) {
      double infeasibility = point.infeasibility();
      return new Entry(
          (1 - INFEASIBILITY_MARGIN) * infeasibility,
          point.merit(mu) - MERIT_MARGIN * infeasibility);
    }

    boolean isBeatenBy(Value trial, double mu) {
      return trial.infeasibility() < infeasibility || atMost(trial.merit(mu), merit);
    }
  }

  Filter(Device device) {
    entries = RecordArray.uninitialized(device, Entry.class, CAPACITY);
    count = I32Array.zeros(device, 1);
  }

  void clear() {
    count.fill(0);
  }

  /** Drops the entries that the new one makes needless. */
  void add(Entry entry) {
    count
        .device()
        .forEach(
            1,
            _ -> {
              int before = count.get(0);
              int kept = 0;
              for (int k = before == CAPACITY ? 1 : 0; k < before; k++) {
                Entry old = entries.get(k);
                if (old.infeasibility < entry.infeasibility || old.merit < entry.merit)
                  entries.set(kept++, old);
              }
              entries.set(kept, entry);
              count.set(0, kept + 1);
            });
  }

  /** In a kernel, or on the host, where it waits. */
  boolean allows(Value trial, double mu) {
    for (int k = count.get(0) - 1; k >= 0; k--) {
      if (!entries.get(k).isBeatenBy(trial, mu)) return false;
    }
    return trial.isFinite();
  }

  /** Allows for rounding. */
  static boolean atMost(double value, double limit) {
    return value <= limit + 10 * Math.ulp(1.0) * Math.abs(limit);
  }
}
