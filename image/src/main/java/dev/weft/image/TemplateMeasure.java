package dev.weft.image;

/**
 * How {@link TemplateMatching#match} compares a window w with a template t. The zero-mean forms
 * first take each one's mean from it, and the locally scaled ones scale t to w's mean.
 */
public enum TemplateMeasure {
  /** The sum of {@code |w - t|}. */
  SAD,
  /** The same with zero means. */
  ZSAD,
  /** The same, locally scaled. */
  LSAD,
  /** The sum of {@code (w - t)²}. */
  SSD,
  /** The same with zero means. */
  ZSSD,
  /** The same, locally scaled. */
  LSSD,
  /** The cosine of the angle between w and t, or 0 if either is zero. The best match is 1. */
  NCC,
  /** The same with zero means, which ignores brightness and contrast. */
  ZNCC,
  /** The number of bits that differ, between u8 or u16 pixels or booleans. */
  SHD;

  boolean isZeroMean() {
    return this == ZSAD || this == ZSSD || this == ZNCC;
  }

  boolean isScaled() {
    return this == LSAD || this == LSSD;
  }

  boolean isCosine() {
    return this == NCC || this == ZNCC;
  }

  /** What a pair of pixels adds to the sum. */
  Real term(Real w, Real t) {
    if (isCosine()) return w.times(t);
    if (this == SHD) return w.of(Integer.bitCount((int) w.toDouble() ^ (int) t.toDouble()));
    return this == SAD || this == ZSAD || this == LSAD ? w.minus(t).abs() : w.minus(t).squared();
  }
}
