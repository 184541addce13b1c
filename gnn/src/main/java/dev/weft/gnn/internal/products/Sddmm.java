package dev.weft.gnn.internal.products;

import static dev.weft.gnn.internal.pattern.Segments.ROUND;
import static dev.weft.gnn.internal.products.Spmm.LANES;
import static dev.weft.internal.tuning.Tuning.VECTOR;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.gnn.internal.pattern.Segments;
import dev.weft.gnn.internal.pattern.Segments.Segment;
import dev.weft.gnn.internal.pattern.SharedPattern;
import dev.weft.internal.tuning.Tuning;

/**
 * For each entry, the dot product of its row of one dense matrix and its column's row of another,
 * summed over the batch. A group of lanes works on as many entries at once as it has lanes.
 */
@Unchecked
final class Sddmm<T> {
  private static final int BLOCK_SIZE = Tuning.SDDMM.blockSize();

  private static final int SEGMENTS_PER_VECTOR = 16;

  private final DType<T> wide;
  private final DeviceArray<Segment> segments;
  private final I32Array columns;
  private final Dense<T> left;
  private final Dense<T> right;
  private final DeviceArray<T> dots;
  private final Pass pass;
  private final Const<Integer> neighbours;
  private final int runsInRow;

  private Sddmm(
      Segments plan,
      I32Array columns,
      Dense<T> left,
      Dense<T> right,
      DeviceArray<T> dots,
      Pass pass) {
    this.columns = columns;
    this.left = left;
    this.right = right;
    this.dots = dots;
    this.pass = pass;
    wide = Numbers.wide(dots.type());
    segments = plan.all();
    neighbours = Const.of(left.neighbours(Spmm.LANE_BYTES));
    runsInRow = left.width() / neighbours.get();
  }

  static <T> void run(
      SharedPattern pattern, Dense<T> left, Dense<T> right, DeviceArray<T> dots, Pass pass) {
    if (dots.length() == 0) return;
    Segments plan = pattern.segments();
    Sddmm<T> product = new Sddmm<>(plan, pattern.csr.indices(), left, right, dots, pass);
    int count = (int) plan.all().length();
    if (Tuning.hasVectors(dots.device()) && left.width() >= VECTOR / 2) {
      Grid grid = Grid.of(Math.ceilDiv(count, SEGMENTS_PER_VECTOR), VECTOR);
      dots.device().launch(grid, t -> product.walkInLanes(t, count));
      return;
    }
    if (!Tuning.SDDMM.cooperates(dots.device())) {
      dots.device().forEach(count, product::walk);
      return;
    }
    Const<Integer> group = Const.of(product.runsInRow > ROUND / 2 ? ROUND : ROUND / 2);
    Grid grid = Grid.covering((long) count * group.get(), BLOCK_SIZE);
    dots.device().launch(grid, t -> product.gather(t, group.get(), count));
  }

  private void gather(KernelThread t, int group, int count) {
    Lanes lanes = t.lanes(LANES);
    int rank = lanes.rank() & (group - 1);
    int index = t.block() * (BLOCK_SIZE / group) + t.indexInBlock() / group;
    Segment segment = segments.load(Math.min(index, count - 1));
    int length = segment.end() - segment.start();
    int longest = lanes.max(length);
    int ownColumn = rank < length ? columns.get(segment.start() + rank) : 0;
    for (int done = 0; done < longest; done += group) {
      int[] others = new int[group];
      DeviceArray<T> sums = Kernels.local(wide, group);
      for (int k = 0; k < group; k++) {
        Kernels.unroll();
        others[k] = lanes.shuffle(ownColumn, lanes.rank() - rank + k);
        sums.store(k, wide.zero());
      }
      int entry = segment.start() + done + rank;
      // Past the end it is column 0, whose row every lane soon has in its cache.
      ownColumn = entry + group < segment.end() ? columns.get(entry + group) : 0;
      for (int matrix = 0; matrix < left.batch(); matrix++) {
        for (int run = rank; run < runsInRow; run += group) {
          Kernels.unroll(1);
          for (int k = 0; k < group; k++) {
            Kernels.unroll();
            sums.store(k, addRun(sums.load(k), matrix, segment.row(), others[k], run));
          }
        }
      }
      T dot = sumAcross(lanes, sums, group);
      if (index < count && entry < segment.end()) store(segment.row(), entry, dot);
    }
  }

  /** Gives lane k the group's total of sum k. Each step halves the sums that a lane holds. */
  private T sumAcross(Lanes lanes, DeviceArray<T> sums, int group) {
    for (int half = group / 2; half > 0; half /= 2) {
      Kernels.unroll();
      boolean upper = (lanes.rank() & half) != 0;
      for (int k = 0; k < half; k++) {
        Kernels.unroll();
        T low = sums.load(k);
        T high = sums.load(k + half);
        sums.store(
            k, wide.add(upper ? high : low, lanes.shuffleXor(wide, upper ? low : high, half)));
      }
    }
    return sums.load(0);
  }

  private void walk(int index) {
    Segment segment = segments.load(index);
    for (int entry = segment.start(); entry < segment.end(); entry++) {
      T sum = wide.zero();
      for (int matrix = 0; matrix < left.batch(); matrix++) {
        for (int run = 0; run < runsInRow; run++)
          sum = wide.add(sum, addRun(wide.zero(), matrix, segment.row(), columns.get(entry), run));
      }
      store(segment.row(), entry, sum);
    }
  }

  /** On a CPU, the lanes of a vector take neighbouring columns of one entry's rows. */
  private void walkInLanes(KernelThread t, int count) {
    Lanes lanes = t.lanes(VECTOR);
    int first = t.block() * SEGMENTS_PER_VECTOR;
    int end = first + Math.min(SEGMENTS_PER_VECTOR, count - first);
    for (int index = first; index < end; index++) {
      Segment segment = segments.load(index);
      for (int entry = segment.start(); entry < segment.end(); entry++) {
        T sum = partOfDot(lanes, segment.row(), columns.get(entry));
        sum = wide.add(sum, lanes.shuffleXor(wide, sum, 8));
        sum = wide.add(sum, lanes.shuffleXor(wide, sum, 4));
        sum = wide.add(sum, lanes.shuffleXor(wide, sum, 2));
        sum = wide.add(sum, lanes.shuffleXor(wide, sum, 1));
        T dot = lanes.shuffle(wide, sum, 0);
        if (lanes.rank() == 0) store(segment.row(), entry, dot);
      }
    }
  }

  private T partOfDot(Lanes lanes, int row, int column) {
    T sum = wide.zero();
    int width = left.width();
    for (long matrix = 0; matrix < left.batch(); matrix++) {
      long own = (matrix * left.rows() + row) * width + lanes.rank();
      long other = (matrix * right.rows() + column) * width + lanes.rank();
      for (int j = 0; j < width; j += VECTOR) {
        if (lanes.rank() < width - j)
          sum = wide.multiplyAdd(left.load(own + j, 1, 0), right.load(other + j, 1, 0), sum);
      }
    }
    return sum;
  }

  private void store(int row, int entry, T dot) {
    boolean again = pass == Pass.BACKWARD && !wide.isFinite(dot);
    dots.store(entry, again ? withoutZeros(row, columns.get(entry)) : dot);
  }

  /** The dot product without the terms whose left factor, the seed, is zero. */
  private T withoutZeros(int row, int column) {
    T sum = wide.zero();
    for (long matrix = 0; matrix < left.batch(); matrix++) {
      for (int j = 0; j < left.width(); j++) {
        Kernels.unroll(1);
        T seed = left.load((matrix * left.rows() + row) * left.width() + j, 1, 0);
        T other = right.load((matrix * right.rows() + column) * left.width() + j, 1, 0);
        if (!wide.isZero(seed)) sum = wide.multiplyAdd(seed, other, sum);
      }
    }
    return sum;
  }

  private T addRun(T sum, int matrix, int row, int column, int run) {
    int width = neighbours.get();
    long leftRun = ((long) matrix * left.rows() + row) * runsInRow + run;
    long rightRun = ((long) matrix * right.rows() + column) * runsInRow + run;
    for (int j = 0; j < width; j++) {
      Kernels.unroll();
      T a = left.load(leftRun, width, j);
      sum = wide.multiplyAdd(a, right.load(rightRun, width, j), sum);
    }
    return sum;
  }
}
