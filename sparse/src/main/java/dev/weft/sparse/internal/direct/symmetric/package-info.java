/** Chooses the pivots of Cholesky's factorization and of LDLᵀ, and confirms an inertia. */
@NullMarked
package dev.weft.sparse.internal.direct.symmetric;

import org.jspecify.annotations.NullMarked;
