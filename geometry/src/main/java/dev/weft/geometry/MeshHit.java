package dev.weft.geometry;

/**
 * A point that a search found on a mesh.
 *
 * @param u the weight of the triangle's second corner
 * @param v the weight of its third
 */
public record MeshHit(int triangle, float distance, float u, float v) {
  /** No point: triangle -1, at an infinite distance. */
  public static final MeshHit MISS = new MeshHit(-1, Float.POSITIVE_INFINITY, 0, 0);

  /** Whether there is a point. */
  public boolean found() {
    return triangle >= 0;
  }
}
