/** Derivatives of kernels in both directions, and the tape. */
@NullMarked
package dev.weft.internal.gradient;

import org.jspecify.annotations.NullMarked;
