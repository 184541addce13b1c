package dev.weft.tensor;

/** Keys, and a value for each. */
public final class Keyed {
  private final Tensor keys;
  private final Tensor values;

  Keyed(Tensor keys, Tensor values) {
    this.keys = keys;
    this.values = values;
  }

  /** The keys. */
  public Tensor keys() {
    return keys;
  }

  /** The values. */
  public Tensor values() {
    return values;
  }
}
