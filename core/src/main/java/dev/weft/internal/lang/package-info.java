/**
 * The few primitives on which the kernel API is written in Java. The compiler knows each by name;
 * their bodies are what the JVM runs in its place.
 */
@NullMarked
package dev.weft.internal.lang;

import org.jspecify.annotations.NullMarked;
