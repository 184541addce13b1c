package dev.weft;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Drops a kernel's checks of indices, divisors, nulls and casts. A fault that they would have
 * caught can then corrupt memory or end the process. Run on the {@code jvm} device to have them
 * back.
 *
 * <p>It covers the code written in the method or class, with its lambdas and nested classes, and
 * not other methods that this code calls.
 */
@Documented
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.TYPE})
public @interface Unchecked {}
