/** Writes a scheduled kernel as self-contained C++. */
@NullMarked
package dev.weft.internal.cpp;

import org.jspecify.annotations.NullMarked;
