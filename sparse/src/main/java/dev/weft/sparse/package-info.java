/** Sparse matrices on the host and on devices, iterative solvers, and Matrix Market files. */
@NullMarked
package dev.weft.sparse;

import org.jspecify.annotations.NullMarked;
