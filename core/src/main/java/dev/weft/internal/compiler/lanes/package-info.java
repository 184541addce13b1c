/** What it takes to run neighbouring threads in the lanes of a CPU's vectors. */
@NullMarked
package dev.weft.internal.compiler.lanes;

import org.jspecify.annotations.NullMarked;
