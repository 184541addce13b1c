package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.direct.supernodal.Supernodes.PANEL;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The two triangular solves, one level at a time. A team solves with a supernode's square. It takes
 * the border too if the level's are all small, and otherwise that is a launch of its own.
 *
 * <p>A work vector has an element for each pivot, and then one for each use of {@link Scatter}. On
 * the way up, a supernode leaves its terms there for the later pivots to add in a fixed order.
 *
 * @param useStarts where each pivot's uses start
 * @param useOf the use for each place of a border
 * @param owners the supernode of each such place
 * @param subtrees on a CPU, the supernodes of each task of {@link Subtrees}
 */
@Unchecked
record Sweeps(
    Layout layout,
    I32Array useStarts,
    I32Array useOf,
    I32Array owners,
    @Nullable DevicePattern subtrees) {
  private static final int LARGE_TEAM = 512;

  /** The most entries of a small border. Fewer rows than a thread loads at once save no time. */
  private static final int SMALL_BORDER = 2048;

  /**
   * A level's ranges of supernodes, pivots and places in borders.
   *
   * @param crowded whether a pivot has so many terms that a wave should add them
   */
  record Level(
      int from,
      int to,
      int firstPivot,
      int pivots,
      int firstPlace,
      int places,
      boolean small,
      boolean crowded) {
    static Level of(Supernodes shape, HostPattern borders, int[] useStarts, int level) {
      int from = shape.levelStarts[level];
      int to = shape.levelStarts[level + 1];
      return new Level(
          from,
          to,
          shape.firsts[from],
          shape.firsts[to] - shape.firsts[from],
          borders.starts[from],
          borders.starts[to] - borders.starts[from],
          IntStream.range(from, to)
              .allMatch(s -> (long) Math.max(shape.width(s), 16) * shape.border(s) <= SMALL_BORDER),
          IntStream.range(shape.firsts[from], shape.firsts[to])
              .anyMatch(pivot -> useStarts[pivot + 1] - useStarts[pivot] > 4 * Plan.MANY_USES));
    }

    /** With tasks in place of its supernodes. A band of several levels counts as small. */
    Level asTasks(int first, int end, boolean isBand) {
      return new Level(
          first, end, firstPivot, pivots, firstPlace, places, small || isBand, crowded);
    }
  }

  long workLength() {
    return layout.size() + useOf.length();
  }

  /** Solves with Uᴴ. */
  <T> void forward(Level level, DeviceArray<T> factors, DeviceArray<T> work) {
    Device device = work.device();
    boolean small = level.small;
    boolean crowded = level.crowded;
    int first = level.firstPlace;
    forEachSupernode(
        level,
        work,
        true,
        (team, s, k) -> forward(team, s, small, crowded, of(factors, k), vector(team, work, k)));
    if (small) return;
    int end = first + level.places;
    Team.run(
        device,
        0,
        Math.ceilDiv(level.places, Team.WAVE),
        count(work),
        Team.WAVE,
        (team, task, k) -> {
          int from = first + task * Team.WAVE;
          for (int i = from + team.lane(); i < Math.min(from + Team.WAVE, end); i = team.next(i)) {
            Front<T> front = layout.front(of(factors, k), owners.get(i));
            leaveTerm(team, front, i - front.borderStart(), vector(team, work, k));
          }
        });
  }

  /** Solves with U. */
  <T> void backward(Level level, DeviceArray<T> factors, DeviceArray<T> work) {
    boolean small = level.small;
    if (!small)
      Team.run(
          work.device(),
          level.firstPivot,
          level.firstPivot + level.pivots,
          count(work),
          Team.WAVE,
          (team, pivot, k) -> {
            Front<T> front = layout.front(of(factors, k), layout.supernodeOf().get(pivot));
            DeviceArray<T> x = vector(team, work, k);
            int row = pivot - front.first();
            T part = borderTimes(team, front, row, team.rank(), team.size(), x);
            T sum = team.sum(x.type(), part, team.size());
            if (team.rank() == 0) x.store(pivot, x.type().subtract(x.load(pivot), sum));
          });
    forEachSupernode(
        level,
        work,
        false,
        (team, s, k) -> backward(team, s, small, of(factors, k), vector(team, work, k)));
  }

  /** The factors are a vector if all right-hand sides share them. */
  static <T> DeviceArray<T> of(DeviceArray<T> factors, int rightSide) {
    return factors.rank() == 1 ? factors : factors.select(0, rightSide);
  }

  /**
   * A GPU has a row of {@code work} for each right-hand side. A CPU has a column, so that they fill
   * vector lanes.
   */
  private static <T> DeviceArray<T> vector(Team team, DeviceArray<T> work, int rightSide) {
    return work.select(team.block() == null ? 1 : 0, rightSide);
  }

  private static int count(DeviceArray<?> work) {
    return (int) work.extent(Team.cooperates(work.device()) ? 0 : 1);
  }

  private void forEachSupernode(Level level, DeviceArray<?> work, boolean upwards, Team.Work own) {
    int count = count(work);
    int size = Team.sizeFor(work.device(), (long) (level.to - level.from) * count, LARGE_TEAM);
    DevicePattern lists = subtrees;
    Team.Work task =
        lists == null
            ? own
            : (team, list, k) -> {
              int start = lists.start(list);
              int end = lists.end(list);
              for (int at = start; at < end; at++)
                own.run(team, lists.index(upwards ? at : start + end - 1 - at), k);
            };
    Team.run(work.device(), level.from, level.to, count, size, task);
  }

  private <T> void forward(
      Team team, int s, boolean small, boolean crowded, DeviceArray<T> factors, DeviceArray<T> x) {
    DType<T> type = x.type();
    Front<T> front = layout.front(factors, s);
    Triangle<T> triangle = Triangle.of(team, layout, factors, front, x);
    int run = crowded ? team.lanes() : 1;
    int rank = team.rank() & (run - 1);
    for (int i = crowded ? team.wave() : team.rank();
        i < front.width();
        i += crowded ? team.waves() : team.size()) {
      int pivot = front.first() + i;
      T terms =
          team.dot(
              type,
              useStarts.get(pivot) + rank,
              useStarts.get(pivot + 1),
              run,
              _ -> type.one(),
              use -> x.load((long) layout.size() + use));
      terms = team.sum(type, terms, run);
      if (rank == 0) x.store(pivot, type.subtract(x.load(pivot), terms));
    }
    int last = layout.firstPanels().get(s + 1);
    for (int panel = layout.firstPanels().get(s); panel < last; panel++) {
      int from = layout.panelStarts().get(panel) - front.first();
      int to = layout.panelStarts().get(panel + 1) - front.first();
      triangle.solve(from, to, true);
      for (int j = to + team.rank(); j < front.width(); j += team.size()) {
        T term = columnTimes(team, front, from, to, j, x);
        x.store(front.first() + j, type.subtract(x.load(front.first() + j), term));
      }
    }
    if (!small) return;
    for (int i = team.rank(); i < front.length() - front.width(); i += team.size())
      leaveTerm(team, front, i, x);
  }

  private <T> void backward(
      Team team, int s, boolean small, DeviceArray<T> factors, DeviceArray<T> x) {
    DType<T> type = x.type();
    Front<T> front = layout.front(factors, s);
    Triangle<T> triangle = Triangle.of(team, layout, factors, front, x);
    // Each row of a panel has a run of as many threads as there are waves.
    int run = team.waves();
    int rank = team.rank() & (run - 1);
    int first = layout.firstPanels().get(s);
    for (int panel = layout.firstPanels().get(s + 1) - 1; panel >= first; panel--) {
      int from = layout.panelStarts().get(panel) - front.first();
      int to = layout.panelStarts().get(panel + 1) - front.first();
      int end = from + team.bound(to - from, PANEL);
      for (int i = from + team.rank() / run; i < end; i = team.next(i)) {
        int row = i;
        T sum =
            team.dot(
                type,
                to + rank,
                i < to ? front.width() : 0,
                run,
                j -> front.get(row, j),
                j -> x.load(front.first() + j));
        if (small && i < to) sum = type.add(sum, borderTimes(team, front, i, rank, run, x));
        sum = team.sum(type, sum, run);
        if (rank == 0 && i < to)
          x.store(front.first() + i, type.subtract(x.load(front.first() + i), sum));
      }
      triangle.solve(from, to, false);
    }
  }

  private <T> void leaveTerm(Team team, Front<T> front, int place, DeviceArray<T> x) {
    T term = columnTimes(team, front, 0, front.width(), front.width() + place, x);
    x.store((long) layout.size() + useOf.get(front.borderStart() + place), term);
  }

  private static <T> T columnTimes(
      Team team, Front<T> front, int from, int to, int column, DeviceArray<T> x) {
    DType<T> type = x.type();
    return team.dot(
        type,
        from,
        to,
        1,
        i -> type.conjugate(front.get(i, column)),
        i -> x.load(front.first() + i));
  }

  /** Every {@code step}-th term of a row's product with the border's unknowns. */
  private <T> T borderTimes(
      Team team, Front<T> front, int row, int first, int step, DeviceArray<T> x) {
    return team.dot(
        x.type(),
        first,
        front.length() - front.width(),
        step,
        j -> front.get(row, front.width() + j),
        j -> x.load(layout.borders().index(front.borderStart() + j)));
  }
}
