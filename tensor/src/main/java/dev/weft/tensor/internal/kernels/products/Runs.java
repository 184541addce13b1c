package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;

/**
 * Positions that are evenly spaced along their last axis, for the lanes of a CPU's vectors. A short
 * step is compiled in, which saves them a gather.
 *
 * @param length of the last axis, or 0 if it is the only one
 */
@Unchecked
record Runs(IndexMap starts, int length, Const<Integer> shortStep, long step) {
  private static final int MAX_SHORT_STEP = 4;

  interface Action {
    /** For {@code count} neighbours, from the one that is {@code done} into the range. */
    void accept(int done, int count, long position);
  }

  static Runs of(Strided layout) {
    IndexMap starts = new IndexMap(layout);
    int last = starts.layout().rank() - 1;
    long step = last < 0 ? 1 : starts.layout().strides()[last];
    return new Runs(
        starts,
        last < 1 ? 0 : (int) starts.layout().shape()[last],
        Const.of(step > 0 && step <= MAX_SHORT_STEP ? (int) step : 0),
        step);
  }

  /** Roughly the cycles to load an element. */
  double cost() {
    long run = length == 0 ? starts.layout().size() : length;
    return (shortStep.get() > 0 ? 2.0 * shortStep.get() : 30.0)
        / (double) Math.min(run, Tuning.VECTOR);
  }

  /** The distance between positions of a run that are so many apart. */
  long distance(long apart) {
    return apart * (shortStep.get() > 0 ? shortStep.get() : step);
  }

  /** Cuts a range into pieces of a run that each fit a vector. */
  void forEachVector(int first, int count, int lanes, Action action) {
    int left = length == 0 ? count : length - first % length;
    for (int done = 0; done < count; ) {
      int some = Math.min(Math.min(lanes, left), count - done);
      action.accept(done, some, starts.position(first + done));
      done += some;
      left = left == some ? length : left - some;
    }
  }
}
