package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.direct.supernodal.Supernodes.PANEL;

import dev.weft.DType;
import dev.weft.KernelMath;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.vectors.Numbers;

/**
 * Which of its panel's rows a pivot of an indefinite matrix is made of. A 2 x 2 pivot is rotated
 * into two plain ones, each of which is its own row times the cosine plus its mate's times the
 * sine. A 1 x 1 pivot has a sine of zero. An unsymmetric matrix's has no mate and no cosine, and
 * its sine is the phase of {@link UnsymmetricSquare}.
 */
@Unchecked
record Choice<T>(int places, T sine) {
  static int places(int own, int mate) {
    return mate * PANEL + own;
  }

  /** The sine that makes the Hermitian matrix with this diagonal and upper corner diagonal. */
  static <T> T sineFor(DType<T> type, double first, double second, T corner) {
    double half = (first - second) / 2;
    double radius = Math.sqrt(half * half + square(type, corner));
    double factor = KernelMath.rsqrt(2 * radius * (radius + Math.abs(half)));
    return Numbers.scale(type, corner, Math.copySign(factor, half));
  }

  static <T> double cosine(DType<T> type, T sine) {
    return Math.sqrt(1 - square(type, sine));
  }

  static <T> double square(DType<T> type, T value) {
    double real = type.real(value);
    double imaginary = type.imaginary(value);
    return real * real + imaginary * imaginary;
  }

  static <T> T rotate(DType<T> type, double cosine, T sine, T own, T mate) {
    return Numbers.plus(type, Numbers.scale(type, own, cosine), sine, mate);
  }

  int own() {
    return places & (PANEL - 1);
  }

  int mate() {
    return Integer.divideUnsigned(places, PANEL);
  }
}
