/** The tile kernels of attention and of its gradient. */
package dev.weft.tensor.internal.kernels.attention;
