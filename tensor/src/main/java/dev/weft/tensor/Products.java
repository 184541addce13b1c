package dev.weft.tensor;

import dev.weft.tensor.internal.linalg.Einsum;
import dev.weft.tensor.internal.linalg.ProductOps;

/** Matrix, inner and outer products, and Einstein sums. */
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

  /**
   * A sum of products in Einstein's notation, such as {@code einsum("bij,bjk->bik", a, b)}.
   *
   * <p>Each operand has a letter for each axis, and {@code ...} stands for the axes that are left,
   * which broadcast. So does an axis of length 1. A letter that an operand repeats takes its
   * diagonal. Axes that the result lacks are summed. Without {@code ->}, the result has the
   * ellipsis and then the letters that occur once, with capitals first and in alphabetical order.
   *
   * <p>The operands are multiplied two at a time with {@link #matmul}, in an order that keeps the
   * partial results small. These and the result have the operands' common type.
   *
   * @throws IllegalArgumentException if the subscripts are malformed, or do not fit the shapes
   */
  public static Tensor einsum(String subscripts, Tensor... operands) {
    return new Tensor(Einsum.of(subscripts, Tensor.values(operands)));
  }
}
