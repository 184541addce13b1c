package dev.weft.tensor.internal.layout;

import dev.weft.Const;
import dev.weft.Unchecked;

/** A {@link Strided} for kernels, which maps an index without dividing where it fits 31 bits. */
@Unchecked
public final class IndexMap {
  private final Strided layout;

  /** The axes but the slowest, from the fastest on. */
  private final Digit[] digits;

  private final long slowestStride;
  private final long offset;
  private final Const<Boolean> narrow;

  /** An axis, and the multiplication and shift that divide a 31-bit number by its extent. */
  private record Digit(long extent, long stride, int multiplier, int shift) {
    static Digit of(long extent, long stride) {
      int shift = 31 + Integer.SIZE - Integer.numberOfLeadingZeros((int) extent - 1);
      return new Digit(extent, stride, (int) Math.ceilDiv(1L << shift, extent), shift);
    }
  }

  /** The layout must have elements. */
  public IndexMap(Strided layout) {
    this.layout = layout;
    Strided runs = layout.merged();
    digits = new Digit[Math.max(0, runs.rank() - 1)];
    for (int i = 0; i < digits.length; i++)
      digits[i] = Digit.of(runs.shape()[digits.length - i], runs.strides()[digits.length - i]);
    slowestStride = runs.rank() == 0 ? 0 : runs.strides()[0];
    offset = runs.offset();
    narrow = Const.of(Math.max(runs.size(), runs.last()) <= Integer.MAX_VALUE);
  }

  /** Gives an index's place along one axis of a shape. */
  public static IndexMap coordinate(long[] shape, int axis) {
    return new IndexMap(new Strided(shape, Extents.with(new long[shape.length], axis, 1), 0));
  }

  public Strided layout() {
    return layout;
  }

  public long position(long index) {
    return narrow.get() ? narrowPosition((int) index) : widePosition(index);
  }

  private long narrowPosition(int index) {
    int position = (int) offset;
    int rest = index;
    for (Digit digit : digits) {
      long product = Integer.toUnsignedLong(rest) * Integer.toUnsignedLong(digit.multiplier);
      int above = (int) (product >>> digit.shift);
      position += (rest - above * (int) digit.extent) * (int) digit.stride;
      rest = above;
    }
    return Integer.toUnsignedLong(position + rest * (int) slowestStride);
  }

  private long widePosition(long index) {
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
