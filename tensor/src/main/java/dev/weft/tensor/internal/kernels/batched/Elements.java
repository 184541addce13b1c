package dev.weft.tensor.internal.kernels.batched;

/** A matrix that a kernel can read. */
interface Elements<T> {
  T get(int row, int column);

  /** The part that starts at this element. */
  default Elements<T> from(int row, int column) {
    return (i, j) -> get(row + i, column + j);
  }
}
