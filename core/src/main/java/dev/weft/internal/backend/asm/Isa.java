package dev.weft.internal.backend.asm;

/** The levels of x86-64 that Weft writes code for. */
public enum Isa {
  /** x86-64-v3: also FMA, F16C and BMI2. */
  AVX2(32, 16),
  /** x86-64-v4: the subsets F, BW, CD, DQ and VL. */
  AVX512(64, 32);

  private final int vectorBytes;
  private final int vectorRegisters;

  Isa(int vectorBytes, int vectorRegisters) {
    this.vectorBytes = vectorBytes;
    this.vectorRegisters = vectorRegisters;
  }

  public int vectorBytes() {
    return vectorBytes;
  }

  /** How many floats a vector holds. */
  public int lanes() {
    return vectorBytes / Float.BYTES;
  }

  int vectorRegisters() {
    return vectorRegisters;
  }

  /** Whether masks have registers of their own, which any load or store can take. */
  public boolean hasMaskRegisters() {
    return this == AVX512;
  }
}
