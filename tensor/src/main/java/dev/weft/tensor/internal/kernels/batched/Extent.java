package dev.weft.tensor.internal.kernels.batched;

import dev.weft.Const;

/**
 * A number of rows or columns. A tiny one is compiled in, so its loops have a constant length, and
 * the kernel for a short one has no code for further panels.
 */
record Extent(long actual, Const<Integer> ifTiny, Const<Boolean> isLong) {
  static final int TINY = 4;

  static Extent of(long extent) {
    return new Extent(
        extent, Const.of(extent <= TINY ? (int) extent : 0), Const.of(extent > Updates.PANEL));
  }

  int get() {
    return ifTiny.get() > 0 ? ifTiny.get() : (int) actual;
  }

  /** A constant, which no panel is wider than. */
  int panel() {
    return ifTiny.get() > 0 ? ifTiny.get() : Updates.PANEL;
  }

  boolean hasPanels() {
    return isLong.get();
  }
}
