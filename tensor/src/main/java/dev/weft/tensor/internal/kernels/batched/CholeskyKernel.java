package dev.weft.tensor.internal.kernels.batched;

import static dev.weft.tensor.internal.kernels.batched.Updates.PANEL;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;

/** Cholesky factors. Each panel of columns is finished from those to its left. */
@Unchecked
public record CholeskyKernel<T>(Batch<T> a, Batch<T> lower) {
  public void launch() {
    int n = a.rows();
    Schedule schedule = Schedule.byRows(a.device(), a.count(), n);
    Scratch<T> corner = schedule.scratch(a.type(), Math.min(n, PANEL), Math.min(n, PANEL));
    Scratch<T> work = schedule.scratch(a.type(), n, n);
    schedule.launch(group -> run(group, work.of(group), corner.of(group)));
  }

  private void run(Group group, Matrix<T> l, Matrix<T> corner) {
    DType<T> type = a.type();
    int n = a.rows();
    Matrix<T> source = a.matrix(group.task());
    boolean finite = l.load(group, n, n, (i, j) -> j <= i ? source.get(i, j) : type.zero());
    for (int k = 0; k < n; k += PANEL) {
      Kernels.unroll(1);
      if (a.height().hasPanels() && k > 0) {
        Matrix<T> left = l.from(k, 0);
        Updates.subtractProduct(
            group, l.from(k, k), n - k, Math.min(PANEL, n - k), left, left.adjoint(), k);
      }
      for (int first = 0; first < n - k; first += group.width()) {
        Kernels.unroll(1);
        finishRow(group, l.from(k, k), n - k, first + group.rank(), corner);
      }
      group.barrier();
    }
    int good = group.first(n, k -> !(type.real(l.get(k, k)) > 0));
    lower.store(group, finite && good == n, (i, j) -> j <= i ? l.get(i, j) : type.zero());
    if (!finite) a.failAsNotFinite(group.task());
    if (good < n)
      a.fail(
          group.task(),
          "is not positive definite: its leading minor of order " + (good + 1) + " is not");
  }

  /**
   * Each lane finishes a row of the panel, if it has one.
   *
   * @param corner takes a copy of the first rows, which all lanes read, in fast memory
   */
  private void finishRow(Group group, Matrix<T> panel, int rows, int i, Matrix<T> corner) {
    DType<T> type = a.type();
    int length = i < rows ? i + 1 : 0;
    DeviceArray<T> row = Kernels.uninitializedLocal(type, PANEL);
    Updates.forPanel(a.height(), length, k -> row.store(k, panel.get(i, k)));
    Updates.forPanel(
        a.height(),
        rows,
        k -> {
          T rest =
              k < length
                  ? Updates.minusProducts(row, k, p -> type.conjugate(corner.get(k, p)))
                  : type.one();
          if (i == k) corner.set(k, k, type.fromDouble(Math.sqrt(type.real(rest))));
          group.barrier();
          if (k < length) {
            T root = corner.get(k, k);
            row.store(k, i == k ? root : Magnitudes.overReal(type, rest, root));
            if (i > k && i < PANEL) corner.set(i, k, row.load(k));
            panel.set(i, k, row.load(k));
          }
          group.barrier();
        });
  }
}
