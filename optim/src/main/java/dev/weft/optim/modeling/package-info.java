/** Optimization problems that are stated by their terms alone. Weft derives the rest. */
@NullMarked
package dev.weft.optim.modeling;

import org.jspecify.annotations.NullMarked;
