package dev.weft;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Lets the device fuse {@code a * b + c}, and approximate {@code float} division, roots,
 * exponentials, logarithms, sines and cosines, with subnormal numbers read as zero. Tests for NaN
 * and infinity keep working. A CPU may also take the functions of a {@code double} to within 3
 * ulps.
 *
 * <p>It covers the code written in the method or class, with its lambdas and nested classes, and
 * not other methods that this code calls.
 */
@Documented
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.TYPE})
public @interface FastMath {}
