package dev.weft;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Gives a method its own derivative, in place of the one that would be derived from its code. The
 * method is static, takes primitives and gives a {@code float} or a {@code double}.
 *
 * {@snippet :
 * @Derivative("sigmoid")
 * static double softplus(double x) {
 *   return Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
 * }
 * }
 */
@Documented
@Target(ElementType.METHOD)
public @interface Derivative {
  /**
   * For each floating-point parameter in order, the name of the method that gives the slope along
   * it. Each is a static method of the same class, with the same parameters and result type.
   */
  String[] value();
}
