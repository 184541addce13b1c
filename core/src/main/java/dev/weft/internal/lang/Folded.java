package dev.weft.internal.lang;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Marks a pure method that the compiler calls itself. Its arguments must be constants. */
@Target(ElementType.METHOD)
public @interface Folded {}
