package dev.weft.tensor.internal.kernels;

import dev.weft.Fn;
import java.io.Serializable;

/**
 * How a reduction makes one element of a line.
 *
 * @param result gives the element for a line's total
 */
public record Accumulator<A>(Operand<A> operand, Fold<A> fold, Fn<A, Object> result) {
  /** What the fold takes for an element at a position in its line. */
  public interface Operand<A> extends Serializable {
    A of(Object element, long position);
  }

  /** The result for an empty line. */
  public Object ofNone() {
    return result.apply(fold.identity());
  }
}
