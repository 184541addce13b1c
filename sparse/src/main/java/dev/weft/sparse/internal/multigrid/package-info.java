/** Algebraic multigrid by smoothed aggregation. A node is a row of blocks of a level's matrix. */
@NullMarked
package dev.weft.sparse.internal.multigrid;

import org.jspecify.annotations.NullMarked;
