/**
 * Factors a Hermitian matrix as Uᴴ S U in a given order, where S has 1 or -1 on its diagonal, and
 * solves with that. Cholesky's S has only ones.
 *
 * <p>Any other matrix is Vᴴ U on a symmetric pattern, once rows are exchanged within panels. U and
 * V are its two sides. Each is made as U would be, with its twin as the left factor of every
 * product.
 */
@NullMarked
package dev.weft.sparse.internal.direct.supernodal;

import org.jspecify.annotations.NullMarked;
