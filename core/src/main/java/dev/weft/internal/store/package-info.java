/** The file format of saved graphs. */
@NullMarked
package dev.weft.internal.store;

import org.jspecify.annotations.NullMarked;
