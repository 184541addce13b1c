/** The sparse matrix of the optimality conditions, its factors, and estimates of its Hessian. */
@NullMarked
package dev.weft.optim.internal.kkt;

import org.jspecify.annotations.NullMarked;
