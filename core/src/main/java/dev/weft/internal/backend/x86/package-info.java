/** Lowers kernels to x86-64, with neighbouring threads in the lanes of its vectors. */
@NullMarked
package dev.weft.internal.backend.x86;

import org.jspecify.annotations.NullMarked;
