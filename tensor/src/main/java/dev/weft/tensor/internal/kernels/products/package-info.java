/** Weft's own kernels for matrix products, which run element-wise programs before and after. */
package dev.weft.tensor.internal.kernels.products;
