package dev.weft.tensor.internal.kernels.batched;

import static dev.weft.tensor.internal.kernels.batched.Updates.PANEL;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.layout.IndexMap;
import org.jspecify.annotations.Nullable;

/**
 * The right-hand sides and solutions of a batch of square systems. A task takes a run of one
 * system's sides, so many sides of one matrix fill a device too.
 */
@Unchecked
public final class Systems<T> {
  private static final int MIN_SIDES_PER_TASK = 32;

  private final @Nullable Batch<T> sides;
  private final Batch<T> solutions;
  private final Extent sidesPerTask;
  private final long runs;

  /**
   * @param sides null for the identity
   */
  public Systems(@Nullable Batch<T> sides, Batch<T> solutions) {
    this.sides = sides;
    this.solutions = solutions;
    int n = solutions.rows();
    long count = solutions.width().actual();
    boolean few = solutions.count() < solutions.device().capabilities().multiprocessors() / 4;
    int most = n <= Extent.TINY ? Extent.TINY : Math.max(few ? 0 : n, MIN_SIDES_PER_TASK);
    sidesPerTask = Extent.of(Math.min(count, most));
    runs = Math.ceilDiv(count, most);
  }

  public long tasks() {
    return solutions.count() * runs;
  }

  /** Factors each matrix on the way. There is one for each task. */
  public void solve(Batch<T> a) {
    Schedule schedule = schedule();
    Elimination.Room<T> room = Elimination.Room.in(schedule, a);
    Scratch<T> x = scratch(schedule);
    schedule.launch(
        group ->
            solve(
                room.of(group).factor(_ -> {}),
                group.task(),
                0,
                sidesPerTask.get(),
                x.of(group),
                null));
  }

  /**
   * Solves with factors, whose type may be narrower.
   *
   * @param matrices the number of each system's matrix
   */
  public void solve(StoredLu<?> factors, IndexMap matrices) {
    Schedule schedule = schedule();
    int side = solutions.height().panel();
    Scratch<T> corner =
        schedule.cooperates() ? schedule.scratch(solutions.type(), side, side) : null;
    Scratch<T> x = scratch(schedule);
    schedule.launch(
        group -> {
          long system = runs == 1 ? group.task() : group.task() / runs;
          long first = (group.task() - system * runs) * sidesPerTask.get();
          int count = (int) Math.min(sidesPerTask.get(), solutions.width().actual() - first);
          solve(
              factors.best(group, matrices.position(system)),
              system,
              first,
              count,
              x.of(group),
              corner == null ? null : corner.of(group));
        });
  }

  private Schedule schedule() {
    return Schedule.byRows(solutions.device(), tasks(), solutions.rows());
  }

  private Scratch<T> scratch(Schedule schedule) {
    return schedule.scratch(solutions.type(), solutions.rows(), sidesPerTask.get());
  }

  /**
   * @param corner fast memory for a block of the diagonal, if the factors are in slow memory
   */
  private <F> void solve(
      Elimination<F> factors,
      long system,
      long first,
      int count,
      Matrix<T> x,
      @Nullable Matrix<T> corner) {
    Group group = factors.group();
    DType<T> type = solutions.type();
    int n = solutions.rows();
    Matrix<F> lu = factors.lu();
    Matrix<Integer> notes = factors.notes();
    Elements<T> given =
        sides == null
            ? (i, j) -> i == first + j ? type.one() : type.zero()
            : sides.matrix(system, first);
    x.fill(
        group,
        n,
        count,
        (i, j) -> {
          int row = notes.get(i, Elimination.ORDER);
          return Magnitudes.scaled(type, given.get(row, j), -factors.rowPower(row));
        });
    Elements<T> both = (i, j) -> type.convert(lu.type(), lu.get(i, j));
    substitute(group, both, true, x, count, corner);
    // An upper triangle is a lower one with its rows and columns reversed.
    substitute(
        group, (i, j) -> both.get(n - 1 - i, n - 1 - j), false, x.upsideDown(n), count, corner);
    int regular = group.first(n, k -> lu.type().isZero(lu.get(k, k)));
    solutions
        .matrix(system, first)
        .store(
            group,
            n,
            count,
            regular == n && factors.isSound(),
            (i, j) ->
                Magnitudes.scaled(type, x.get(i, j), -notes.get(i, Elimination.COLUMN_POWERS)));
    factors.requireSound();
    if (regular < n)
      factors.batch().fail(factors.number(), "is singular: pivot " + regular + " is zero");
  }

  private void substitute(
      Group group,
      Elements<T> lower,
      boolean unitDiagonal,
      Matrix<T> x,
      int count,
      @Nullable Matrix<T> corner) {
    int n = solutions.rows();
    for (int start = 0; start < n; start += PANEL) {
      Kernels.unroll(1);
      int k = start;
      int side = Math.min(PANEL, n - k);
      if (corner != null) corner.fill(group, side, side, lower.from(k, k));
      Elements<T> block = corner != null ? corner : lower.from(k, k);
      group.forEach(0, count, j -> substitute(block, unitDiagonal, x.from(k, j), side));
      group.barrier();
      int end = k + PANEL;
      if (!solutions.height().hasPanels() || end >= n) return;
      Updates.subtractProduct(
          group, x.from(end, 0), n - end, count, lower.from(end, k), x.from(k, 0), PANEL);
    }
  }

  /** Within a panel, a lane solves for a side of its own. */
  private void substitute(Elements<T> lower, boolean unitDiagonal, Matrix<T> side, int rows) {
    DeviceArray<T> own = Kernels.uninitializedLocal(side.type(), PANEL);
    Updates.forPanel(
        solutions.height(),
        rows,
        k -> {
          own.store(k, side.get(k, 0));
          T rest = Updates.minusProducts(own, k, p -> lower.get(k, p));
          own.store(k, unitDiagonal ? rest : side.type().divide(rest, lower.get(k, k)));
          side.set(k, 0, own.load(k));
        });
  }
}
