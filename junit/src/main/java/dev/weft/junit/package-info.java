/** Runs a JUnit test on every device and simulator: see {@link dev.weft.junit.DeviceTest}. */
@NullMarked
package dev.weft.junit;

import org.jspecify.annotations.NullMarked;
