/** Fourier transforms for a CPU, with a line in each lane of its vectors. */
package dev.weft.tensor.internal.kernels.fft;
