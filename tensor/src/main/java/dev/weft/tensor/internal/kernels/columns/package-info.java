/** Factorizations for the vectors of a CPU, of real matrices that fit a core's cache. */
package dev.weft.tensor.internal.kernels.columns;
