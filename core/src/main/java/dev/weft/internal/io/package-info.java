/** File handling that Weft's modules share. */
@NullMarked
package dev.weft.internal.io;

import org.jspecify.annotations.NullMarked;
