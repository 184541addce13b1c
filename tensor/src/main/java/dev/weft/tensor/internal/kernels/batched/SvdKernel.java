package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * Singular value decompositions. Jacobi's rotations make the columns orthogonal, and their norms
 * are the values. U is the Q of those columns, so it is orthonormal at any rank.
 *
 * @param values matrices of one row
 */
@Unchecked
public record SvdKernel<T>(Batch<T> a, Batch<?> values, @Nullable Vectors<T> vectors) {
  /** The shapes say whether the factors are complete. */
  public record Vectors<T>(Batch<T> u, Batch<T> vh) {
    private Vectors<T> transposed() {
      return new Vectors<>(vh.transposed(), u.transposed());
    }
  }

  public void launch() {
    int n = a.columns();
    if (a.rows() < n) {
      new SvdKernel<>(a.transposed(), values, vectors == null ? null : vectors.transposed())
          .launch();
      return;
    }
    Schedule schedule = Jacobi.schedule(a);
    Scratch<T> norms = schedule.scratch(a.type(), n, 1);
    // U takes the place of the matrix.
    Scratch<T> work =
        schedule.scratch(a.type(), a.rows(), vectors == null ? n : vectors.u.columns());
    Scratch<T> v = vectors == null ? null : schedule.scratch(a.type(), n, n);
    schedule.launch(
        group -> run(group, work.of(group), norms.of(group), v == null ? null : v.of(group)));
  }

  private void run(Group group, Matrix<T> work, Matrix<T> norms, @Nullable Matrix<T> v) {
    DType<T> type = a.type();
    int m = a.rows();
    int n = a.columns();
    Jacobi<T> jacobi = new Jacobi<>(group, m, n, work, v);
    boolean finite = work.load(group, m, n, a.matrix(group.task()));
    int power = jacobi.prepare();
    boolean sound = orthogonalize(jacobi, norms) && finite;
    jacobi.sort(norms, true, v != null);
    jacobi.storeValues(norms, power, sound, values);
    if (vectors != null && v != null) {
      // The factors of the reflections take the place of the norms.
      Householder<T> reflections = new Householder<>(group, m, work, norms);
      reflections.factor(n);
      // R is diagonal and real, and its signs go to V.
      vectors.vh.store(
          group,
          sound,
          (i, j) -> {
            T x = type.conjugate(v.get(j, i));
            return type.real(work.get(i, i)) < 0 ? type.negate(x) : x;
          });
      reflections.formQ(n, vectors.u.columns());
      vectors.u.store(group, sound, work);
    }
    require(a, group, finite, sound);
  }

  /** Makes the columns orthogonal and notes their norms. Says whether that converged. */
  static <T> boolean orthogonalize(Jacobi<T> jacobi, Matrix<T> norms) {
    boolean converged = jacobi.sweep((team, p, q) -> rotate(jacobi, team, p, q));
    Group group = jacobi.group();
    group.forEachByTeam(
        0,
        jacobi.n(),
        (team, j) -> {
          Norm norm = Norm.of(team, jacobi.a(), 0, jacobi.m(), j);
          if (team.isLeader())
            norms.set(j, 0, norms.type().fromDouble(norm.scaled() / norm.unit()));
        });
    group.barrier();
    return converged;
  }

  static void require(Batch<?> a, Group group, boolean finite, boolean converged) {
    if (!finite) a.failAsNotFinite(group.task());
    if (!converged) a.fail(group.task(), "has singular values that did not converge");
  }

  private static <T> boolean rotate(Jacobi<T> jacobi, Group team, int p, int q) {
    Matrix<T> a = jacobi.a();
    DType<T> type = a.type();
    T xx = type.zero();
    T yy = type.zero();
    T xy = type.zero();
    for (int i = team.rank(); i < team.end(jacobi.m()); i += team.width()) {
      Kernels.unroll(4);
      T x = a.get(i, p);
      T y = a.get(i, q);
      xx = type.multiplyAdd(type.conjugate(x), x, xx);
      yy = type.multiplyAdd(type.conjugate(y), y, yy);
      xy = type.multiplyAdd(type.conjugate(x), y, xy);
    }
    double first = type.real(team.sum(type, xx));
    double second = type.real(team.sum(type, yy));
    T above = team.sum(type, xy);
    double epsilon = Magnitudes.epsilon(type);
    // The angle between a shorter column and a long one could underflow.
    double least = Magnitudes.powerOfTwo(-2 * jacobi.limit());
    if (first < least
        || second < least
        || !Rotation.isNeeded(type, first, second, above, jacobi.m() * epsilon * epsilon))
      return false;
    jacobi.rotateColumns(team, Rotation.of(type, first, second, above), p, q);
    return true;
  }
}
