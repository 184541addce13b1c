package dev.weft.internal.lang;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * On a field, makes its value part of a kernel's shape rather than a launch argument. On a class,
 * does the same for its instances, which must be deeply immutable.
 */
@Target({ElementType.FIELD, ElementType.TYPE})
public @interface Specialized {}
