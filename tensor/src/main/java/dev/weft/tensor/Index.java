package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BOOL;

import org.jspecify.annotations.Nullable;

/**
 * What {@link Tensor#get(Index...)} and {@link Tensor#set(Tensor, Index...)} take of an axis, with
 * NumPy's meaning. Negative positions count from the end, and ranges are clamped to the axis.
 *
 * {@snippet :
 * x.get(Index.at(-1), Index.range(2, 8).step(2)); // x[-1, 2:8:2]
 * x.set(0, Index.of(x.less(0))); // x[x < 0] = 0
 * }
 */
public final class Index {
  sealed interface Form {}

  record At(long position) implements Form {}

  record Range(@Nullable Long from, @Nullable Long to, long step) implements Form {
    Strided cut(Strided layout, int axis) {
      long extent = layout.shape()[axis];
      long low = step > 0 ? 0 : -1;
      long high = low + extent;
      long first = from == null ? (step > 0 ? low : high) : clamp(from, extent, low);
      long end = to == null ? (step > 0 ? high : low) : clamp(to, extent, low);
      return layout.slice(axis, first, Math.max(0, Math.ceilDiv(end - first, step)), step);
    }

    private static long clamp(long bound, long extent, long low) {
      return Math.clamp(bound < 0 ? bound + extent : bound, low, low + extent);
    }
  }

  record Positions(Tensor positions) implements Form {}

  record Mask(Tensor mask) implements Form {}

  record NewAxis() implements Form {}

  record Ellipsis() implements Form {}

  final Form form;

  private Index(Form form) {
    this.form = form;
  }

  /** One position, which removes the axis. */
  public static Index at(long position) {
    return new Index(new At(position));
  }

  /** The whole axis: {@code :}. */
  public static Index all() {
    return new Index(new Range(null, null, 1));
  }

  /** {@code from:to}. */
  public static Index range(long from, long to) {
    return new Index(new Range(from, to, 1));
  }

  /** {@code from:}. */
  public static Index from(long from) {
    return new Index(new Range(from, null, 1));
  }

  /** {@code :to}. */
  public static Index to(long to) {
    return new Index(new Range(null, to, 1));
  }

  /** A new axis of length 1. */
  public static Index newAxis() {
    return new Index(new NewAxis());
  }

  /** As many whole axes as the other indices leave: {@code ...}. */
  public static Index ellipsis() {
    return new Index(new Ellipsis());
  }

  /**
   * Integer positions along one axis, or a boolean mask over as many axes as it has.
   *
   * <p>A position out of range is a kernel's fault: it throws {@link IndexOutOfBoundsException} at
   * the first wait after it is used. A mask waits for the device, to count what it selects.
   */
  public static Index of(Tensor selector) {
    if (selector.type() == BOOL) return new Index(new Mask(selector));
    Extents.requireIntegers("indices", selector);
    return new Index(new Positions(selector));
  }

  /** This range with another step. A negative one runs backwards. */
  public Index step(long step) {
    if (!(form instanceof Range range)) throw new IllegalStateException("Only a range has a step");
    if (step == 0) throw new IllegalArgumentException("The step of a range must not be 0");
    return new Index(new Range(range.from, range.to, step));
  }
}
