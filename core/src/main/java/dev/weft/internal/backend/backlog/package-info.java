/** Lets a program go on giving work while kernels compile side by side. */
@NullMarked
package dev.weft.internal.backend.backlog;

import org.jspecify.annotations.NullMarked;
