package dev.weft.tensor.internal.kernels.batched;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Kernels;
import dev.weft.Unchecked;

/**
 * The shortest solutions of least squares, from an SVD that never leaves the kernel. There is a
 * matrix for each system, and its sides are taken one after another.
 *
 * @param tolerance singular values up to this fraction of the greatest count as zero
 */
@Unchecked
public record LeastSquaresKernel<T>(
    Batch<T> a, Batch<T> sides, Batch<T> solutions, double tolerance) {
  public void launch() {
    Const<Boolean> wide = Const.of(a.rows() < a.columns());
    Batch<T> tall = wide.get() ? a.transposed() : a;
    Schedule schedule = Jacobi.schedule(tall);
    Scratch<T> notes = schedule.scratch(a.type(), tall.columns(), 2);
    Scratch<T> work = schedule.scratch(a.type(), tall.rows(), tall.columns());
    Scratch<T> v = schedule.scratch(a.type(), tall.columns(), tall.columns());
    schedule.launch(
        group -> run(group, tall, wide.get(), work.of(group), v.of(group), notes.of(group)));
  }

  /**
   * @param notes the singular values, and a solution in terms of their vectors
   */
  private void run(
      Group group, Batch<T> tall, boolean wide, Matrix<T> u, Matrix<T> v, Matrix<T> notes) {
    DType<T> type = a.type();
    int m = tall.rows();
    int n = tall.columns();
    Matrix<T> source = a.matrix(group.task());
    boolean finite = u.load(group, m, n, wide ? source.adjoint() : source);
    Jacobi<T> jacobi = new Jacobi<>(group, m, n, u, v);
    int power = jacobi.prepare();
    boolean converged = SvdKernel.orthogonalize(jacobi, notes);
    double least = tolerance * group.greatest(0, n, j -> type.real(notes.get(j, 0)));
    u.fill(group, m, n, (i, j) -> over(u.get(i, j), notes.get(j, 0), least));
    Elements<T> left = (wide ? v : u).adjoint();
    Matrix<T> right = wide ? u : v;
    for (int side = 0; side < sides.columns(); side++) {
      Kernels.unroll(1);
      Matrix<T> b = sides.matrix(group.task(), side);
      Matrix<T> x = solutions.matrix(group.task(), side);
      int own = b.exponent(group, 0, a.rows(), 0) - jacobi.limit();
      group.forEachByTeam(
          0,
          n,
          (team, j) -> {
            T dot =
                team.sum(
                    type,
                    0,
                    a.rows(),
                    i -> type.multiply(left.get(j, i), Magnitudes.scaled(type, b.get(i, 0), -own)));
            if (team.isLeader()) notes.set(j, 1, over(type.negate(dot), notes.get(j, 0), least));
          });
      group.barrier();
      x.store(
          group,
          a.columns(),
          1,
          finite && converged,
          (i, _) -> {
            T sum =
                Updates.minusProducts(
                    type, type.zero(), 0, n, j -> right.get(i, j), j -> notes.get(j, 1));
            return Magnitudes.scaled(type, sum, own - power);
          });
    }
    SvdKernel.require(a, group, finite, converged);
  }

  private T over(T x, T singularValue, double least) {
    DType<T> type = a.type();
    return type.real(singularValue) > least
        ? Magnitudes.overReal(type, x, singularValue)
        : type.zero();
  }
}
