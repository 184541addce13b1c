/**
 * Lazy n-dimensional arrays with NumPy's conventions, for work that needs no kernel of its own.
 *
 * <p>{@link dev.weft.tensor.Tensor} has the everyday operations, and the other classes have the
 * rest by topic.
 */
package dev.weft.tensor;
