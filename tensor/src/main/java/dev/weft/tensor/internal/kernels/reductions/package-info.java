/** The kernel that runs a program with reductions along lines, and its schedules. */
package dev.weft.tensor.internal.kernels.reductions;
