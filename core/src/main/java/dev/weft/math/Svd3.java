package dev.weft.math;

/**
 * A matrix as {@code u}, times the diagonal {@code values}, times the transpose of {@code v}. Both
 * are rotations, as simulations of solids want, so the last value has the determinant's sign. The
 * magnitudes descend.
 */
public record Svd3(Mat3 u, Vec3 values, Mat3 v) {
  /** The decomposition of any matrix, by rotating its columns until they are at right angles. */
  public static Svd3 of(Mat3 matrix) {
    float unit = matrix.unit();
    Mat3 columns = matrix.scale(unit).transpose();
    Mat3 basis = Mat3.IDENTITY;
    for (int step = 0; step < Rotations.STEPS; step++) {
      Vec2 turn =
          Rotations.diagonalizing(
              columns.x().lengthSquared(),
              columns.y().lengthSquared(),
              columns.x().dot(columns.y()));
      columns = Rotations.cycle(Rotations.turn(columns, turn));
      basis = Rotations.cycle(Rotations.turn(basis, turn));
    }
    Vec3 squares =
        new Vec3(
            columns.x().lengthSquared(), columns.y().lengthSquared(), columns.z().lengthSquared());
    Qr3 qr = Qr3.of(Rotations.sortRows(columns, squares).transpose());
    Vec3 values = new Vec3(qr.r().x().x(), qr.r().y().y(), qr.r().z().z());
    return new Svd3(qr.q(), values.scale(1 / unit), Rotations.sortRows(basis, squares).transpose());
  }

  /** The rotation that is nearest to the matrix: the first factor of its polar decomposition. */
  public Mat3 rotation() {
    return u.multiply(v.transpose());
  }
}
