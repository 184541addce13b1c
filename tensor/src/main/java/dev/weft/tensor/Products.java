package dev.weft.tensor;

import dev.weft.tensor.internal.linalg.ProductOps;

/** Matrix, inner and outer products. */
public final class Products {
  private Products() {}

  /**
   * The matrix product over the last two axes, with the others broadcast as a batch. A vector is a
   * row on the left and a column on the right. Transposed views and slices are read in place.
   *
   * <p>16-bit floats are summed as f32, and two tensors of i8 give i32. Other integers wrap in
   * their common type. The result is lazy, so that element-wise work on it can join its kernel, but
   * it is computed only once. That is done by the vendor's BLAS, or by Weft's own kernel where that
   * is faster or the library is missing.
   *
   * @param a {@code [batch..., m, k]} or {@code [k]}
   * @param b {@code [batch..., k, n]} or {@code [k]}
   * @return {@code [batch..., m, n]}, without the m or n of a side that is a vector
   * @throws IllegalArgumentException if the shapes do not fit each other
   */
  public static Tensor matmul(Tensor a, Tensor b) {
    return new Tensor(ProductOps.matmul(a.value, b.value, false));
  }

  /**
   * Like {@link #matmul}, but an NVIDIA GPU may round f32 operands to the 11 bits of TF32 for
   * speed. Other devices compute in f32.
   */
  public static Tensor matmulTf32(Tensor a, Tensor b) {
    return new Tensor(ProductOps.matmul(a.value, b.value, true));
  }

  /**
   * The sum of the products of two vectors, without conjugation, in the type that matmul gives. It
   * has no axes.
   */
  public static Tensor dot(Tensor a, Tensor b) {
    return new Tensor(ProductOps.dot(a.value, b.value));
  }

  /**
   * The lazy matrix {@code [a.size(), b.size()]} of the products of each element of {@code a} with
   * each of {@code b}.
   */
  public static Tensor outer(Tensor a, Tensor b) {
    return new Tensor(ProductOps.outer(a.value, b.value));
  }
}
