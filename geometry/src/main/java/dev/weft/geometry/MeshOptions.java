package dev.weft.geometry;

import java.util.Objects;

/** How a {@link Mesh} is built. */
public final class MeshOptions {
  final BvhOptions tree;
  final boolean windingNumbers;

  private MeshOptions(BvhOptions tree, boolean windingNumbers) {
    this.tree = tree;
    this.windingNumbers = windingNumbers;
  }

  /** The default tree, and no winding numbers. */
  public static MeshOptions defaults() {
    return new MeshOptions(BvhOptions.defaults(), false);
  }

  /** With these groups and leaves. The items are the triangles. */
  public MeshOptions withTree(BvhOptions options) {
    return new MeshOptions(Objects.requireNonNull(options, "options"), windingNumbers);
  }

  /**
   * With what {@link Mesh#windingNumber}, {@link Mesh#contains} and {@link Mesh#signedDistance}
   * need. It takes 96 bytes for each triangle, and a second pass in each refit.
   */
  public MeshOptions withWindingNumbers(boolean wanted) {
    return new MeshOptions(tree, wanted);
  }
}
