/**
 * Finite elements. A {@link dev.weft.fem.CellMesh} has {@link dev.weft.fem.FunctionSpace}s, and
 * {@link dev.weft.fem.Domain}s over which forms are integrated. All arithmetic is in f64.
 */
@NullMarked
package dev.weft.fem;

import org.jspecify.annotations.NullMarked;
