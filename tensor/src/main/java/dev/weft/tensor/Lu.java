package dev.weft.tensor;

import dev.weft.Scope;
import dev.weft.Scoped;
import dev.weft.tensor.internal.linalg.LuFactors;

/**
 * The factors of {@code A[permutation] = L U}, from Gaussian elimination with partial pivoting. A
 * has m rows and n columns, and k is the lesser of the two.
 *
 * <p>It owns the factors, and belongs to the scope in which it was made. Its methods give new
 * tensors in the caller's scope, without factoring again, and throw {@link IllegalStateException}
 * once it is closed. {@link LinearAlgebra} says which calls wait, and when an {@link
 * ArithmeticException} is thrown.
 */
public final class Lu implements Scoped {
  private final LuFactors factors;

  Lu(LuFactors factors) {
    this.factors = factors;
  }

  /**
   * L, which is m x k and has ones on its diagonal.
   *
   * @throws ArithmeticException if the factors do not fit their type, as {@link #upper} and {@link
   *     #permutation} do
   */
  public Tensor lower() {
    return new Tensor(factors.lower());
  }

  /** U, which is k x n and has a zero on its diagonal if the matrix is singular. */
  public Tensor upper() {
    return new Tensor(factors.upper());
  }

  /** For each row of L U, the i64 number of that row in A. */
  public Tensor permutation() {
    return new Tensor(factors.permutation());
  }

  /**
   * The solution of {@code A x = b}, for a vector or for matrices whose batch broadcasts with A's.
   *
   * @param b a vector of m elements, or matrices of m rows. The solution has the same form
   * @throws ArithmeticException if a matrix is singular
   * @throws IllegalArgumentException if A is not square
   */
  public Tensor solve(Tensor b) {
    return new Tensor(factors.solve(b.value));
  }

  /** The determinant of each square matrix. */
  public Tensor determinant() {
    return new Tensor(factors.determinant());
  }

  /** The logarithm of the determinant's magnitude, which does not overflow. */
  public Tensor logAbsDeterminant() {
    return new Tensor(factors.logAbsDeterminant());
  }

  /** Lets the factors outlive the scope that holds them, by handing them to the one around that. */
  @Override
  public Lu keep() {
    factors.keep();
    return this;
  }

  /** Frees the factors. A {@link Scope} does that too. */
  @Override
  public void close() {
    factors.close();
  }
}
