/** Devices, arrays and kernels. Start at {@link dev.weft.Device}. */
@NullMarked
package dev.weft;

import org.jspecify.annotations.NullMarked;
