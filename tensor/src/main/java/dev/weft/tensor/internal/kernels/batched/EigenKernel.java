package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * Eigenvalues and eigenvectors of Hermitian matrices, by Jacobi's rotations from both sides.
 *
 * @param values matrices of one row
 */
@Unchecked
public record EigenKernel<T>(Batch<T> a, Batch<?> values, @Nullable Batch<T> vectors) {
  public void launch() {
    int n = a.rows();
    Schedule schedule = Jacobi.schedule(a);
    Scratch<T> work = schedule.twoWayScratch(a.type(), n);
    Scratch<T> v = vectors == null ? null : schedule.scratch(a.type(), n, n);
    schedule.launch(group -> run(group, work.of(group), v == null ? null : v.of(group)));
  }

  private void run(Group group, Matrix<T> work, @Nullable Matrix<T> v) {
    int n = a.rows();
    Jacobi<T> jacobi = new Jacobi<>(group, n, n, work, v);
    Matrix<T> source = a.matrix(group.task());
    boolean finite =
        work.load(
            group,
            n,
            n,
            (i, j) -> {
              T x = source.get(Math.max(i, j), Math.min(i, j));
              return j > i ? a.type().conjugate(x) : x;
            });
    int power = jacobi.prepare();
    boolean sound = jacobi.sweep((team, p, q) -> rotate(jacobi, team, p, q)) && finite;
    Matrix<T> diagonal = new Matrix<>(work.memory(), work.offset(), work.columnStride() + 1, 0);
    jacobi.sort(diagonal, false, false);
    jacobi.storeValues(diagonal, power, sound, values);
    if (vectors != null && v != null) vectors.store(group, sound, v);
    if (!finite) a.failAsNotFinite(group.task());
    if (!sound) a.fail(group.task(), "has eigenvalues that did not converge");
  }

  private static <T> boolean rotate(Jacobi<T> jacobi, Group team, int p, int q) {
    Matrix<T> a = jacobi.a();
    DType<T> type = a.type();
    double first = team.active() ? type.real(a.get(p, p)) : 0;
    double second = team.active() ? type.real(a.get(q, q)) : 0;
    T above = team.active() ? a.get(p, q) : type.zero();
    team.barrier();
    double tolerance = Magnitudes.epsilon(type);
    Rotation<T> rotation = null;
    if (Rotation.isNeeded(type, first, second, above, tolerance * tolerance)) {
      rotation = Rotation.of(type, first, second, above);
      jacobi.rotateColumns(team, rotation, p, q);
    }
    jacobi.group().barrier();
    if (rotation != null) rotation.conjugate().apply(team, a.transposed(), jacobi.n(), p, q);
    team.barrier();
    if (rotation != null && team.isLeader()) {
      a.set(p, p, type.fromDouble(first - rotation.shift()));
      a.set(q, q, type.fromDouble(second + rotation.shift()));
      a.set(p, q, type.zero());
      a.set(q, p, type.zero());
    }
    return rotation != null;
  }
}
