package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.Unchecked;

/** A Euclidean norm, times the power of two that brings it into range. */
@Unchecked
record Norm(double scaled, double unit) {
  /** Of a range of a column's rows. */
  static <T> Norm of(Group team, Matrix<T> a, int from, int to, int column) {
    int power = a.exponent(team, from, to, column);
    double unit = Magnitudes.powerOfTwo(Math.min(-power, Double.MAX_EXPONENT));
    double sum =
        team.sum(DType.F64, from, to, i -> Magnitudes.square(a.type(), a.get(i, column), unit));
    return new Norm(Math.sqrt(sum), unit);
  }
}
