package dev.weft.sparse.internal.direct.symmetric;

import dev.weft.sparse.internal.vectors.Scalar;
import java.util.stream.IntStream;

/**
 * A dense Hermitian matrix that {@link DelayedPivots} eliminates in. A candidate's row is whole,
 * and the others are right from the diagonal on.
 */
final class HostFront {
  /** The sparse matrix's column at each place. The candidates for pivots come first. */
  final int[] columns;

  final int candidates;
  private final boolean[] done;
  private final double[][] re;

  /** Its rows are empty if the matrix is real. */
  private final double[][] im;

  private final boolean complex;

  HostFront(int[] columns, int candidates, boolean complex) {
    int size = columns.length;
    this.columns = columns;
    this.candidates = candidates;
    this.complex = complex;
    done = new boolean[size];
    re = new double[size][size];
    im = new double[size][complex ? size : 0];
  }

  Scalar get(int i, int j) {
    return new Scalar(re[i][j], complex ? im[i][j] : 0);
  }

  /** Sets an element and its mirror image. */
  void set(int i, int j, Scalar value) {
    re[i][j] = re[j][i] = value.re();
    if (!complex || i == j) return;
    im[i][j] = value.im();
    im[j][i] = -value.im();
  }

  /** Adds what a child has left. */
  void add(HostFront child, int[] placeOf) {
    int[] left = IntStream.range(0, child.done.length).filter(i -> !child.done[i]).toArray();
    for (int a = 0; a < left.length; a++) {
      int i = placeOf[child.columns[left[a]]];
      for (int b = a; b < left.length; b++) {
        int j = placeOf[child.columns[left[b]]];
        set(i, j, get(i, j).plus(child.get(left[a], left[b])));
      }
    }
  }

  boolean isDone(int i) {
    return done[i];
  }

  /** The sparse matrix's columns of the candidates that are left. */
  IntStream delayed() {
    return IntStream.range(0, candidates).filter(i -> !done[i]).map(i -> columns[i]);
  }

  /** The size of a candidate's largest entry, beside the diagonal and one other. */
  double largest(int i, int other) {
    int j = placeOfLargest(i, other, done.length);
    return j < 0 ? 0 : get(i, j).largestPart();
  }

  /** The other candidate with the largest entry in a row, or -1 if all are zero. */
  int partner(int i) {
    return placeOfLargest(i, i, candidates);
  }

  double determinant(int p, int q) {
    return re[p][p] * re[q][q] - get(p, q).times(get(q, p)).re();
  }

  void eliminate(int p) {
    done[p] = true;
    for (int i = 0; i < done.length; i++) {
      if (!done[i]) subtract(i, get(p, i).conjugate().over(re[p][p]), p);
    }
  }

  void eliminate(int p, int q) {
    done[p] = done[q] = true;
    double determinant = determinant(p, q);
    for (int i = 0; i < done.length; i++) {
      if (done[i]) continue;
      Scalar first = get(p, i).conjugate().over(determinant);
      Scalar second = get(q, i).conjugate().over(determinant);
      subtract(i, first.times(re[q][q]).minus(second.times(get(q, p))), p);
      subtract(i, second.times(re[p][p]).minus(first.times(get(p, q))), q);
    }
  }

  private int placeOfLargest(int i, int other, int end) {
    int best = -1;
    double most = 0;
    for (int j = 0; j < end; j++) {
      double size = get(i, j).largestPart();
      if (done[j] || j == i || j == other || size <= most) continue;
      best = j;
      most = size;
    }
    return best;
  }

  private void subtract(int i, Scalar multiple, int p) {
    int from = i < candidates ? 0 : i;
    subtract(re[i], multiple.re(), re[p], from);
    if (!complex) return;
    subtract(re[i], -multiple.im(), im[p], from);
    subtract(im[i], multiple.re(), im[p], from);
    subtract(im[i], multiple.im(), re[p], from);
  }

  private static void subtract(double[] row, double multiple, double[] other, int from) {
    if (multiple == 0) return;
    for (int j = from; j < row.length; j++) row[j] -= multiple * other[j];
  }
}
