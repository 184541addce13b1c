package dev.weft.tensor;

/** What lies beyond the ends of an axis, shown for the elements a, b and c. */
public enum Padding {
  /** {@code 0 0 | a b c | 0 0}. */
  ZERO,
  /** {@code a a | a b c | c c}. */
  EDGE,
  /** {@code b a | a b c | c b}. */
  SYMMETRIC,
  /** {@code c b | a b c | b a}. */
  REFLECT,
  /** {@code b c | a b c | a b}. */
  WRAP;

  /** The position inside an axis that stands for any position, in kernels too. */
  long inside(long position, long extent) {
    if (this == ZERO || this == EDGE) return Math.max(0, Math.min(position, extent - 1));
    if (position >= 0 && position < extent) return position;
    if (this == WRAP) return Math.floorMod(position, extent);
    long period = this == SYMMETRIC ? 2 * extent : Math.max(1, 2 * extent - 2);
    long phase = Math.floorMod(position, period);
    return phase < extent ? phase : period - phase - (this == SYMMETRIC ? 1 : 0);
  }
}
