/**
 * Factors a Hermitian matrix as Uᴴ S U in a given order, where S has 1 or -1 on its diagonal, and
 * solves with that. Cholesky's S has only ones.
 */
@NullMarked
package dev.weft.sparse.internal.direct.supernodal;

import org.jspecify.annotations.NullMarked;
