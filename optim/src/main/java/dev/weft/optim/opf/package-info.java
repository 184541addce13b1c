/** AC optimal power flow. Start at {@link dev.weft.optim.opf.OptimalPowerFlow}. */
@NullMarked
package dev.weft.optim.opf;

import org.jspecify.annotations.NullMarked;
