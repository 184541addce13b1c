package dev.weft.tensor.internal.layout;

import dev.weft.Unchecked;

/** A {@link Strided} for kernels, which maps an index without dividing where it fits 31 bits. */
@Unchecked
public final class IndexMap {
  private final Strided layout;
  private final Arithmetic arithmetic;
  private final long lastStride;

  /** Its digits are the axes but the slowest, from the fastest on. */
  private sealed interface Arithmetic {
    long position(long index);
  }

  /** The layout must have elements. */
  public IndexMap(Strided layout) {
    Strided runs = layout.merged();
    this.layout = runs;
    lastStride = runs.rank() == 0 ? 0 : runs.strides()[runs.rank() - 1];
    Wide.Digit[] digits = new Wide.Digit[Math.max(0, runs.rank() - 1)];
    for (int i = 0; i < digits.length; i++)
      digits[i] =
          new Wide.Digit(runs.shape()[digits.length - i], runs.strides()[digits.length - i]);
    Wide wide = new Wide(digits, runs.rank() == 0 ? 0 : runs.strides()[0], runs.offset());
    arithmetic = Math.max(runs.size(), runs.last()) <= Integer.MAX_VALUE ? Narrow.of(wide) : wide;
  }

  /** Gives an index's place along one axis of a shape. */
  public static IndexMap coordinate(long[] shape, int axis) {
    return new IndexMap(new Strided(shape, Extents.with(new long[shape.length], axis, 1), 0));
  }

  /** With the fewest axes. */
  public Strided layout() {
    return layout;
  }

  /** The distance between neighbours along the fastest axis. */
  public long lastStride() {
    return lastStride;
  }

  public long position(long index) {
    return arithmetic.position(index);
  }

  /** It holds ints, since a GPU's compiler would widen the arithmetic on narrowed longs again. */
  @Unchecked
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  private record Narrow(Divisor[] digits, int slowestStride, int offset) implements Arithmetic {
    /** With the multiplication and shift that divide a 31-bit number by the extent. */
    private record Divisor(int extent, int stride, int multiplier, int shift) {}

    static Narrow of(Wide wide) {
      Divisor[] digits = new Divisor[wide.digits.length];
      for (int i = 0; i < digits.length; i++) {
        int extent = (int) wide.digits[i].extent;
        int shift = 31 + Integer.SIZE - Integer.numberOfLeadingZeros(extent - 1);
        int multiplier = (int) Math.ceilDiv(1L << shift, extent);
        digits[i] = new Divisor(extent, (int) wide.digits[i].stride, multiplier, shift);
      }
      return new Narrow(digits, (int) wide.slowestStride, (int) wide.offset);
    }

    @Override
    public long position(long index) {
      int position = offset;
      int rest = (int) index;
      for (Divisor digit : digits) {
        long product = Integer.toUnsignedLong(rest) * Integer.toUnsignedLong(digit.multiplier);
        int above = (int) (product >>> digit.shift);
        position += (rest - above * digit.extent) * digit.stride;
        rest = above;
      }
      return Integer.toUnsignedLong(position + rest * slowestStride);
    }
  }

  @Unchecked
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  private record Wide(Digit[] digits, long slowestStride, long offset) implements Arithmetic {
    private record Digit(long extent, long stride) {}

    @Override
    public long position(long index) {
      long position = offset;
      long rest = index;
      for (Digit digit : digits) {
        long above = Long.divideUnsigned(rest, digit.extent);
        position += (rest - above * digit.extent) * digit.stride;
        rest = above;
      }
      return position + rest * slowestStride;
    }
  }
}
