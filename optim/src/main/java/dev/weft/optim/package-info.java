/** Sparse nonlinear programming. Start at {@link dev.weft.optim.InteriorPoint}. */
@NullMarked
package dev.weft.optim;

import org.jspecify.annotations.NullMarked;
