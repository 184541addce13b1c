package dev.weft.tensor.internal.kernels.fft;

import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;

/**
 * A forward transform in place, by decimation in frequency. Each lane has a line of its own, so all
 * lanes take the same roots and none exchanges anything.
 *
 * @param steps the place of each result, and then the radix of each pass
 */
@Unchecked
record Butterflies(int length, DeviceArray<Object> roots, I32Array steps) {
  /** A prime's butterfly takes time by its square. Beyond this one, Bluestein's way is faster. */
  static final int MAX_RADIX = 127;

  /** Complex numbers for one lane, among those of the others. */
  record Line(DeviceArray<Object> parts, long first, int lanes) {
    long position(long index) {
      return first + index * 2 * lanes;
    }

    Pair get(long index) {
      return Pair.load(parts, position(index), lanes);
    }

    void set(long index, Pair value) {
      value.store(parts, position(index), lanes);
    }
  }

  /** Whether a length has only small prime factors. */
  static boolean suit(int length) {
    int rest = length;
    for (int factor = 2; factor <= MAX_RADIX && rest > 1; factor++) {
      while (rest % factor == 0) rest /= factor;
    }
    return rest == 1;
  }

  static Butterflies of(Tables tables, int length) {
    return new Butterflies(
        length,
        tables.roots("roots", length, 0, length, j -> j),
        tables.get("steps", length, 0, () -> I32Array.of(tables.device(), steps(length))));
  }

  private static int[] steps(int length) {
    int[] steps = new int[length + Integer.SIZE];
    int pass = length;
    for (int span = length; span > 1; ) {
      // The last pass has no twiddles, which saves most with a large radix.
      int radix = Integer.numberOfTrailingZeros(span) % 2 == 1 ? 2 : span % 4 == 0 ? 4 : 3;
      while (span % radix != 0) radix += 2;
      steps[pass++] = radix;
      int known = length / span;
      span /= radix;
      for (int k = known; k < known * radix; k++) steps[k] = steps[k - known] + span;
    }
    return steps;
  }

  /** Where a line has this element of its spectrum. */
  int placeOf(int k) {
    return steps.get(k);
  }

  /**
   * @param spare room for {@link #MAX_RADIX} numbers
   */
  void transform(Line x, Line spare) {
    int span = length;
    for (int pass = length; span > 1; pass++) {
      int radix = steps.get(pass);
      long blocks = length / span;
      long apart = span / radix;
      if (radix == 4) fours(x, apart, blocks);
      else if (radix == 2) twos(x, apart, blocks);
      else odd(x, spare, radix, apart, blocks);
      span /= radix;
    }
  }

  private Pair root(long power) {
    return Pair.load(roots, power, length);
  }

  private void twos(Line x, long apart, long blocks) {
    for (long j = 0; j < apart; j++) {
      Pair twiddle = root(j * blocks);
      for (long at = j; at < length; at += 2 * apart) {
        Pair a = x.get(at);
        Pair b = x.get(at + apart);
        x.set(at, a.plus(b));
        x.set(at + apart, j == 0 ? a.minus(b) : a.minus(b).times(twiddle));
      }
    }
  }

  private void fours(Line x, long apart, long blocks) {
    for (long j = 0; j < apart; j++) {
      Pair first = root(j * blocks);
      Pair second = root(2 * j * blocks);
      Pair third = root(3 * j * blocks);
      for (long at = j; at < length; at += 4 * apart) {
        Pair a = x.get(at);
        Pair b = x.get(at + apart);
        Pair c = x.get(at + 2 * apart);
        Pair d = x.get(at + 3 * apart);
        Pair one = a.minus(c).minusTurned(b.minus(d));
        Pair two = a.plus(c).minus(b.plus(d));
        Pair three = a.minus(c).plusTurned(b.minus(d));
        x.set(at, a.plus(c).plus(b.plus(d)));
        if (j > 0) {
          one = one.times(first);
          two = two.times(second);
          three = three.times(third);
        }
        x.set(at + apart, one);
        x.set(at + 2 * apart, two);
        x.set(at + 3 * apart, three);
      }
    }
  }

  /** Sums of mirrored inputs meet only cosines, and their differences only sines. */
  private void odd(Line x, Line spare, long radix, long apart, long blocks) {
    long half = radix >> 1;
    for (long j = 0; j < apart; j++) {
      for (long at = j; at < length; at += radix * apart) {
        Pair first = x.get(at);
        Pair total = first;
        for (long q = 1; q <= half; q++) {
          Pair a = x.get(at + q * apart);
          Pair b = x.get(at + (radix - q) * apart);
          spare.set(2 * q - 1, a.plus(b));
          spare.set(2 * q, a.minus(b));
          total = total.plus(a.plus(b));
        }
        x.set(at, total);
        for (long k = 1; k <= half; k++) {
          Pair cosines = first;
          Pair sines = Pair.zero(first.type());
          long power = 0;
          for (long q = 1; q <= half; q++) {
            power += k * apart * blocks;
            power = Math.min(power, (power - length) & Long.MAX_VALUE);
            cosines = cosines.plusScaled(spare.get(2 * q - 1), root(power).re());
            sines = sines.plusScaled(spare.get(2 * q), root(power).im());
          }
          Pair low = cosines.plusTurned(sines);
          Pair high = cosines.minusTurned(sines);
          if (j > 0) {
            low = low.times(root(j * k * blocks));
            high = high.times(root(j * (radix - k) * blocks));
          }
          x.set(at + k * apart, low);
          x.set(at + (radix - k) * apart, high);
        }
      }
    }
  }
}
