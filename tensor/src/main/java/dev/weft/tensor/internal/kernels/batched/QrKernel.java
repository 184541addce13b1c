package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.Unchecked;

/** QR factors. The shapes of Q and R say whether they are complete. */
@Unchecked
public record QrKernel<T>(Batch<T> a, Batch<T> q, Batch<T> r) {
  public void launch() {
    // Q takes the place of the matrix.
    int columns = Math.max(a.columns(), q.columns());
    Schedule schedule = Schedule.byTeams(a, columns);
    Scratch<T> scales = schedule.scratch(a.type(), a.columns(), 1);
    Scratch<Integer> powers = schedule.scratch(DType.I32, a.columns(), 1);
    Scratch<T> work = schedule.scratch(a.type(), a.rows(), columns);
    schedule.launch(group -> run(group, work.of(group), scales.of(group), powers.of(group)));
  }

  private void run(Group group, Matrix<T> work, Matrix<T> scales, Matrix<Integer> powers) {
    DType<T> type = a.type();
    int n = a.columns();
    boolean finite = work.load(group, a.rows(), n, a.matrix(group.task()));
    group.forEachByTeam(0, n, (team, j) -> moderate(team, work, j, powers));
    group.barrier();
    Householder<T> reflections = new Householder<>(group, a.rows(), work, scales);
    reflections.factor(n);
    r.store(
        group,
        finite,
        (i, j) -> i <= j ? Magnitudes.scaled(type, work.get(i, j), powers.get(j, 0)) : type.zero());
    reflections.formQ(n, q.columns());
    q.store(group, finite, work);
    if (!finite) a.failAsNotFinite(group.task());
  }

  /** Brings a column within the safe limit, and notes the power of two that it took out. */
  private void moderate(Group team, Matrix<T> work, int j, Matrix<Integer> powers) {
    DType<T> type = a.type();
    int most = work.exponent(team, 0, a.rows(), j);
    int limit = Magnitudes.safeLimit(type);
    int power = most - Math.max(-limit, Math.min(most, limit));
    if (team.isLeader()) powers.set(j, 0, power);
    if (power != 0)
      team.forEach(
          0, a.rows(), i -> work.set(i, j, Magnitudes.scaled(type, work.get(i, j), -power)));
  }
}
