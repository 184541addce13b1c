/** Chooses the pivots of Cholesky's factorization and of LDLᵀ. */
@NullMarked
package dev.weft.sparse.internal.direct.symmetric;

import org.jspecify.annotations.NullMarked;
