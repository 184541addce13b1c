/**
 * Small vectors, matrices and rotations of floats, with sampling and noise. They work on the host,
 * in kernels and under derivatives.
 */
@NullMarked
package dev.weft.math;

import org.jspecify.annotations.NullMarked;
