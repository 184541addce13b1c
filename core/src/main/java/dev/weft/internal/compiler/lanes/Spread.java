package dev.weft.internal.compiler.lanes;

/**
 * How a value differs from one lane to the next: not at all, by a constant stride, or freely.
 *
 * @param exact for an {@code int}, that it does not overflow between the lanes; for a {@code long},
 *     that no {@code int} which might have went into it
 */
public record Spread(long stride, boolean exact) {
  static final Spread UNIFORM = new Spread(0, true);
  static final Spread VARYING = new Spread(Long.MIN_VALUE, false);

  static final long MAX_STRIDE = 1 << 20;

  static Spread strided(long stride, boolean exact) {
    return stride == 0 || Math.abs(stride) > MAX_STRIDE ? VARYING : new Spread(stride, exact);
  }

  public boolean isUniform() {
    return stride == 0;
  }

  public boolean isVarying() {
    return stride == Long.MIN_VALUE;
  }

  public boolean isStrided() {
    return !isUniform() && !isVarying();
  }

  /** What holds for a value that can be either. */
  Spread or(Spread other) {
    return stride == other.stride ? new Spread(stride, exact && other.exact) : VARYING;
  }
}
