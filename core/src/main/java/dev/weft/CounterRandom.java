package dev.weft;

import dev.weft.internal.lang.Transparent;

/**
 * Random numbers that are a pure function of a seed and an index, and so the same on the host and
 * on every device, in any order. The generator is Philox4x32-10 (Salmon et al., 2011). The methods
 * all draw on the same bits, so give each number an index of its own.
 */
@Transparent
public final class CounterRandom {
  private static final int ROUNDS = 10;

  private final long seed;
  private final long stream;

  private CounterRandom(long seed, long stream) {
    this.seed = seed;
    this.stream = stream;
  }

  /** Stream 0 of a seed. */
  public static CounterRandom of(long seed) {
    return new CounterRandom(seed, 0);
  }

  /** An independent sequence with the same seed, such as one for each thread. */
  public CounterRandom stream(long number) {
    return new CounterRandom(seed, number);
  }

  /** 64 uniform bits. */
  public long longAt(long index) {
    int a = (int) index;
    int b = (int) (index >>> 32);
    int c = (int) stream;
    int d = (int) (stream >>> 32);
    for (int round = 0; round < ROUNDS; round++) {
      Kernels.unroll();
      long first = 0xD2511F53L * Integer.toUnsignedLong(a);
      long second = 0xCD9E8D57L * Integer.toUnsignedLong(c);
      a = (int) (second >>> 32) ^ b ^ ((int) seed + round * 0x9E3779B9);
      b = (int) second;
      c = (int) (first >>> 32) ^ d ^ ((int) (seed >>> 32) + round * 0xBB67AE85);
      d = (int) first;
    }
    return (long) a << 32 | Integer.toUnsignedLong(b);
  }

  /** 32 uniform bits. */
  public int intAt(long index) {
    return (int) (longAt(index) >>> 32);
  }

  /** Uniform in [0, 1). */
  public float floatAt(long index) {
    return (intAt(index) >>> 8) * 0x1p-24f;
  }

  /** Uniform in [0, 1). */
  public double doubleAt(long index) {
    return (double) (longAt(index) >>> 11) * 0x1p-53;
  }
}
