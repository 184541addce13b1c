/** Records operations, and lowers them to what a device can replay. */
@NullMarked
package dev.weft.internal.graph;

import org.jspecify.annotations.NullMarked;
