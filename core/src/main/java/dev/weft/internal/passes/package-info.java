/** Analyses and rewrites of the IR. */
@NullMarked
package dev.weft.internal.passes;

import org.jspecify.annotations.NullMarked;
