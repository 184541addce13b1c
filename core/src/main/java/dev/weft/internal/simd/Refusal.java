package dev.weft.internal.simd;

import dev.weft.internal.ir.SourceLine;

/** Why a kernel stays scalar. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Refusal(String reason) {
    super(reason, null, false, false);
  }

  Refusal(String reason, SourceLine line) {
    this(reason + " (" + line.authored().file() + ":" + line.authored().number() + ")");
  }
}
