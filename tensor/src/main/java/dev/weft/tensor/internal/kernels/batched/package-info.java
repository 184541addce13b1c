/** Factorizations and solutions of small matrices, with one launch for a whole batch. */
package dev.weft.tensor.internal.kernels.batched;
