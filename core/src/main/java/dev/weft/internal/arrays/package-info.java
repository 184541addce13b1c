/** Handling of arrays that Weft's modules share. */
@NullMarked
package dev.weft.internal.arrays;

import org.jspecify.annotations.NullMarked;
