package dev.weft.tensor;

/** Elements, and the i64 positions along an axis that they came from. */
public final class Indexed {
  private final Tensor values;
  private final Tensor indices;

  Indexed(Tensor values, Tensor indices) {
    this.values = values;
    this.indices = indices;
  }

  /** The elements. */
  public Tensor values() {
    return values;
  }

  /** Their positions, in the same shape. */
  public Tensor indices() {
    return indices;
  }
}
