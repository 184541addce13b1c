package dev.weft.tensor;

/** A measure of a matrix, for {@link LinearAlgebra#matrixNorm}. */
public enum MatrixNorm {
  /** The greatest sum of magnitudes in a column. */
  ONE,
  /** The greatest singular value. */
  TWO,
  /** The greatest sum of magnitudes in a row. */
  INFINITY,
  /** The root of the sum of all squared magnitudes. */
  FROBENIUS,
  /** The sum of the singular values. */
  NUCLEAR
}
