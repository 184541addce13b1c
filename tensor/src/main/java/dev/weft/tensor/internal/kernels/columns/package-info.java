/** Some of LAPACK's routines for a CPU, on real matrices that fit a core's cache. */
package dev.weft.tensor.internal.kernels.columns;
