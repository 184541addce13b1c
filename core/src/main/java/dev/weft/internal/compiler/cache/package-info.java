/** Keeps translated kernels on disk. */
@NullMarked
package dev.weft.internal.compiler.cache;

import org.jspecify.annotations.NullMarked;
