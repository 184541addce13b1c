/** x86-64 instructions on virtual registers, their allocation, and their bytes. */
@NullMarked
package dev.weft.internal.backend.asm;

import org.jspecify.annotations.NullMarked;
