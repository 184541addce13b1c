package dev.weft.tensor.internal.kernels.fft;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I64Array;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * An array of {@code [outer, places, inner]} as a transform along its middle axis reads or writes
 * it. Places past the length read as zero, and are not written.
 *
 * @param parts the array as real numbers
 * @param pairs the same for complex64, whose parts can be loaded together under one mask
 * @param factors if weighted, one for each place
 * @param ofReal multiplies the real parts in memory, as {@code ofImaginary} does the others
 */
@Unchecked
record Signals(
    Form form,
    DeviceArray<Object> parts,
    @Nullable I64Array pairs,
    int length,
    boolean weighted,
    DeviceArray<Object> factors,
    Object ofReal,
    Object ofImaginary) {
  enum Form {
    REAL,
    COMPLEX,
    /** The first half of a real signal's spectrum. Only for reading. */
    MIRRORED
  }

  static Signals of(Form form, DeviceArray<?> array, DType<Object> type, int length) {
    DeviceArray<Object> parts = array.reinterpret(type);
    boolean paired = form != Form.REAL && type.bytes() == Float.BYTES;
    I64Array pairs = paired ? (I64Array) array.reinterpret(DType.I64) : null;
    return new Signals(form, parts, pairs, length, false, parts, type.one(), type.one());
  }

  /** With the real and then the imaginary parts of the factors. */
  Signals times(DeviceArray<Object> table) {
    return new Signals(form, parts, pairs, length, true, table, ofReal, ofImaginary);
  }

  Signals conjugate() {
    Object negated = parts.type().negate(ofImaginary);
    return new Signals(form, parts, pairs, length, weighted, factors, ofReal, negated);
  }

  Signals scaled(double by) {
    Object scale = parts.type().fromDouble(by);
    return new Signals(form, parts, pairs, length, weighted, factors, scale, scale);
  }

  /** For element {@code i} of so many inner ones. */
  Pair read(long outer, int place, long inner, long i) {
    if (place >= length) return Pair.zero(parts.type());
    Pair z;
    if (form == Form.MIRRORED) {
      long first = outer * ((length >> 1) + 1) * inner + i;
      if (2 * place <= length) z = load(first + place * inner);
      else z = load(first + (length - place) * inner).conjugate();
      if (place == 0 || 2 * place == length) z = new Pair(z.type(), z.re(), z.type().zero());
    } else z = load((outer * length + place) * inner + i);
    return weigh(z.scaled(ofReal, ofImaginary), place);
  }

  void write(long outer, int place, long inner, long i, Pair value) {
    if (place >= length) return;
    Pair z = weigh(value, place).scaled(ofReal, ofImaginary);
    long at = (outer * length + place) * inner + i;
    if (form == Form.REAL) parts.store(at, z.re());
    else if (pairs == null) z.store(parts, 2 * at, 1);
    else pairs.set(at, bits(z.re()) | bits(z.im()) << Integer.SIZE);
  }

  private Pair weigh(Pair z, int place) {
    return weighted ? z.times(Pair.load(factors, place, factors.length() >> 1)) : z;
  }

  private Pair load(long at) {
    DType<Object> type = parts.type();
    if (form == Form.REAL) return new Pair(type, parts.load(at), type.zero());
    if (pairs == null) return Pair.load(parts, 2 * at, 1);
    long both = pairs.get(at);
    return new Pair(
        type, Float.intBitsToFloat((int) both), Float.intBitsToFloat((int) (both >> Integer.SIZE)));
  }

  private static long bits(Object part) {
    return Integer.toUnsignedLong(Float.floatToRawIntBits((Float) part));
  }
}
