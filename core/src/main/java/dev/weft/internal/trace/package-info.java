/** Ways to see what happens: the log, flight recorder events, and a timeline. */
@NullMarked
package dev.weft.internal.trace;

import org.jspecify.annotations.NullMarked;
