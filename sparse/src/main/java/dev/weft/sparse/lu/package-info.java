/**
 * Sparse LU, Cholesky and LDLᵀ for sequences and batches of matrices with one pattern. Start at
 * {@link dev.weft.sparse.lu.DirectSolver}.
 */
@NullMarked
package dev.weft.sparse.lu;

import org.jspecify.annotations.NullMarked;
