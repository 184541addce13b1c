/**
 * Factors a matrix as dense fronts in a given order, and solves with that. A Hermitian one is Uᴴ S
 * U, where S has 1 or -1 on its diagonal. Cholesky's S has only ones. Any other is Vᴴ U on a
 * symmetric pattern, once rows are exchanged within panels. U and V are its two sides. Each is made
 * as U would be, with its twin as the left factor of every product.
 */
@NullMarked
package dev.weft.sparse.internal.direct.supernodal;

import org.jspecify.annotations.NullMarked;
