package dev.weft.tensor;

import dev.weft.tensor.internal.linalg.Eigenpairs;
import dev.weft.tensor.internal.linalg.LinearAlgebraOps;
import dev.weft.tensor.internal.linalg.LuFactors;
import dev.weft.tensor.internal.linalg.QrFactors;
import dev.weft.tensor.internal.linalg.SvdFactors;

/**
 * Factorizations, solutions and norms of dense matrices, which are the last two axes of a tensor.
 * Any other axes are a batch. Integers are computed as f64, and 16-bit floats as f32.
 *
 * <p>Whatever factors a matrix or solves with it throws {@link ArithmeticException} if the matrix
 * has a NaN or an infinity. Small matrices go to one kernel for the whole batch. A call for several
 * matrices does not wait, and its {@code ArithmeticException} is a kernel's fault, which is thrown
 * at the latest when a result is read. The results for that matrix are NaN. A graph can record
 * these kernels for matrices and factors of up to 2^20 elements. Large matrices go to the vendor's
 * LAPACK. That waits for the device, and throws {@link IllegalStateException} if the library is
 * missing. A CPU has kernels of its own for real matrices that fit its cache, which wait too.
 *
 * <p>Below, a matrix has m rows and n columns, and k is the lesser of the two. A function that
 * gives one number for each matrix has the batch's shape.
 */
public final class LinearAlgebra {
  private LinearAlgebra() {}

  /** The conjugate transpose of each matrix. It is lazy. */
  public static Tensor adjoint(Tensor a) {
    return new Tensor(LinearAlgebraOps.adjoint(a.value));
  }

  /** The sum of each matrix's diagonal. */
  public static Tensor trace(Tensor a) {
    return new Tensor(LinearAlgebraOps.trace(a.value));
  }

  /**
   * The LU factors, which a singular or rectangular matrix has too. Close the result, or leave that
   * to its scope.
   */
  public static Lu lu(Tensor a) {
    return new Lu(LuFactors.of("lu", a.value));
  }

  /** The QR factors, where Q is m x k and R is k x n. */
  public static Qr qr(Tensor a) {
    return new Qr(QrFactors.of(a.value, false));
  }

  /** The QR factors, where Q is m x m and R is m x n. */
  public static Qr completeQr(Tensor a) {
    return new Qr(QrFactors.of(a.value, true));
  }

  /**
   * The lower triangular L for which A is L times its adjoint. Only A's lower triangle is read, so
   * only that gets a gradient.
   *
   * @throws ArithmeticException if a matrix is not positive definite
   */
  public static Tensor cholesky(Tensor a) {
    return new Tensor(LinearAlgebraOps.cholesky(a.value));
  }

  /**
   * The singular value decomposition, where U is m x k and Vh is k x n.
   *
   * @throws IllegalArgumentException if a matrix has more than 2^30 elements
   */
  public static Svd svd(Tensor a) {
    return new Svd(SvdFactors.of("svd", a.value, SvdFactors.THIN));
  }

  /**
   * The singular value decomposition, where U is m x m and Vh is n x n.
   *
   * @throws IllegalArgumentException if a factor would have more than 2^30 elements
   */
  public static Svd completeSvd(Tensor a) {
    return new Svd(SvdFactors.of("svd", a.value, SvdFactors.COMPLETE));
  }

  /** The k singular values of each matrix, from the greatest down. */
  public static Tensor singularValues(Tensor a) {
    return new Tensor(LinearAlgebraOps.singularValues(a.value));
  }

  /**
   * The eigenvalues and vectors of symmetric or Hermitian matrices, from their lower triangles.
   *
   * @throws IllegalArgumentException if the matrices are not square, or have more than 32,766 rows
   */
  public static Eigen symmetricEigen(Tensor a) {
    return new Eigen(Eigenpairs.of(a.value, true));
  }

  /** The values of {@link #symmetricEigen} alone. */
  public static Tensor symmetricEigenvalues(Tensor a) {
    return new Tensor(LinearAlgebraOps.symmetricEigenvalues(a.value));
  }

  /**
   * The solution of {@code A x = b}, as in {@link Lu#solve}.
   *
   * @throws ArithmeticException if a matrix is singular
   */
  public static Tensor solve(Tensor a, Tensor b) {
    return new Tensor(LinearAlgebraOps.solve(a.value, b.value));
  }

  /**
   * The inverse.
   *
   * @throws ArithmeticException if a matrix is singular
   */
  public static Tensor inverse(Tensor a) {
    return new Tensor(LinearAlgebraOps.inverse(a.value));
  }

  /**
   * The shortest x for which {@code A x - b} is shortest, with the rank that {@link #rank} finds.
   *
   * @param b a vector of m elements, or matrices of m rows
   * @return like {@code b}, with n in place of m
   */
  public static Tensor leastSquares(Tensor a, Tensor b) {
    return new Tensor(LinearAlgebraOps.leastSquares(a.value, b.value));
  }

  /** The Moore-Penrose inverse, with the rank that {@link #rank} finds. It is n x m. */
  public static Tensor pseudoInverse(Tensor a) {
    return new Tensor(LinearAlgebraOps.pseudoInverse(a.value));
  }

  /**
   * The Moore-Penrose inverse, without singular values up to this fraction of the greatest. It is n
   * x m.
   */
  public static Tensor pseudoInverse(Tensor a, double tolerance) {
    return new Tensor(LinearAlgebraOps.pseudoInverse(a.value, tolerance));
  }

  /** The i64 number of singular values above the greatest times epsilon times the longer side. */
  public static Tensor rank(Tensor a) {
    return new Tensor(LinearAlgebraOps.rank(a.value));
  }

  /** The i64 number of singular values above this fraction of the greatest. */
  public static Tensor rank(Tensor a, double tolerance) {
    return new Tensor(LinearAlgebraOps.rank(a.value, tolerance));
  }

  /** The determinant of each square matrix. */
  public static Tensor determinant(Tensor a) {
    return new Tensor(LinearAlgebraOps.determinant(a.value));
  }

  /** The Euclidean norm over these axes, or over all if none is given. */
  public static Tensor norm(Tensor x, int... axes) {
    return vectorNorm(x, 2, axes);
  }

  /**
   * The p-norm over these axes, or all. It takes both infinities, and 0 counts what is not zero.
   */
  public static Tensor vectorNorm(Tensor x, double p, int... axes) {
    return new Tensor(LinearAlgebraOps.vectorNorm(x.value, p, axes));
  }

  /** A norm of each matrix. */
  public static Tensor matrixNorm(Tensor a, MatrixNorm norm) {
    return new Tensor(LinearAlgebraOps.matrixNorm(a.value, norm));
  }

  /** The q-norm of the p-norms of each matrix's columns. */
  public static Tensor mixedNorm(Tensor a, double p, double q) {
    return new Tensor(LinearAlgebraOps.mixedNorm(a.value, p, q));
  }
}
