package dev.weft.internal.lang;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a class of the kernel API. Its code is checked and exact when its caller's is, and reports
 * point at the caller's line.
 */
@Target(ElementType.TYPE)
public @interface Transparent {}
