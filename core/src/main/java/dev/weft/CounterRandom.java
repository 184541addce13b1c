package dev.weft;

import dev.weft.internal.lang.Transparent;

/**
 * Random numbers that are a pure function of a seed and an index, and so the same on the host and
 * on every device, in any order. The generator is Philox4x32-10 (Salmon et al., 2011). The methods
 * all draw on the same bits, so give each number an index of its own.
 */
@Transparent
public final class CounterRandom {
  @Transparent
  private record Words(int a, int b, int c, int d) {}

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
    return bitsAt(index, false);
  }

  /** One half of the generator's 128 bits. */
  private long bitsAt(long index, boolean latter) {
    Words words = new Words((int) index, (int) (index >>> 32), (int) stream, (int) (stream >>> 32));
    // With no loop in the way, a compiler sees that two calls are the same.
    words = fiveRounds(fiveRounds(words, 0), 5);
    return (long) (latter ? words.c : words.a) << 32
        | Integer.toUnsignedLong(latter ? words.d : words.b);
  }

  private Words fiveRounds(Words words, int first) {
    Words after = round(round(round(words, first), first + 1), first + 2);
    return round(round(after, first + 3), first + 4);
  }

  private Words round(Words words, int number) {
    long first = 0xD2511F53L * Integer.toUnsignedLong(words.a);
    long second = 0xCD9E8D57L * Integer.toUnsignedLong(words.c);
    return new Words(
        (int) (second >>> 32) ^ words.b ^ ((int) seed + number * 0x9E3779B9),
        (int) second,
        (int) (first >>> 32) ^ words.d ^ ((int) (seed >>> 32) + number * 0xBB67AE85),
        (int) first);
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

  /**
   * Normal, with mean 0 and variance 1, and within 6.8 of zero. Four neighbours draw on the bits of
   * {@code index / 4}, so a thread that computes them together runs the generator once.
   */
  public float normalAt(long index) {
    // Box and Muller's transform, from operations that every device rounds alike.
    long bits = bitsAt(index >>> 2, (index & 2) != 0);
    float uniform = Math.fma((float) (int) (bits >>> 33), 0x1p-31f, 0x1p-33f);
    float radius = (float) Math.sqrt(-2 * log(uniform));
    float angle = (float) (int) bits * (float) (Math.PI * 0x1p-32);
    if ((index & 1) != 0) return radius * sin(angle);
    return ((bits & (1L << 32)) == 0 ? radius : -radius) * cos(angle);
  }

  // Taylor's series, up to a right angle.

  private static float sin(float angle) {
    float square = angle * angle;
    float sum = Math.fma(-1f / 39_916_800, square, 1f / 362_880);
    sum = Math.fma(sum, square, -1f / 5040);
    sum = Math.fma(sum, square, 1f / 120);
    sum = Math.fma(sum, square, -1f / 6);
    return Math.fma(sum * square, angle, angle);
  }

  private static float cos(float angle) {
    float square = angle * angle;
    float sum = Math.fma(1f / 479_001_600, square, -1f / 3_628_800);
    sum = Math.fma(sum, square, 1f / 40_320);
    sum = Math.fma(sum, square, -1f / 720);
    sum = Math.fma(sum, square, 1f / 24);
    sum = Math.fma(sum, square, -1f / 2);
    return Math.fma(sum, square, 1);
  }

  /** Of a normal positive number, by a least-squares fit between the roots of a half and of two. */
  private static float log(float x) {
    int bits = Float.floatToRawIntBits(x);
    int exponent = (bits - 0x3F3504F3) >> 23;
    float f = Float.intBitsToFloat(bits - (exponent << 23)) - 1;
    float sum = Math.fma(0.090042025f, f, -0.14257795f);
    sum = Math.fma(sum, f, 0.1480646f);
    sum = Math.fma(sum, f, -0.16575047f);
    sum = Math.fma(sum, f, 0.19973105f);
    sum = Math.fma(sum, f, -0.2500161f);
    sum = Math.fma(sum, f, 0.3333366f);
    sum = Math.fma(sum, f, -0.49999994f);
    return Math.fma((float) exponent, 0.6931472f, Math.fma(sum * f, f, f));
  }
}
