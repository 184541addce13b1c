package dev.weft.geometry;

/** The item of a {@link Bvh} that a search found, and its distance. */
public record BvhHit(int item, float distance) {
  /** No item: -1, at an infinite distance. */
  public static final BvhHit MISS = new BvhHit(-1, Float.POSITIVE_INFINITY);

  /** Whether there is an item. */
  public boolean found() {
    return item >= 0;
  }
}
