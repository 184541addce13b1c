package dev.weft.math;

/**
 * A symmetric matrix's eigenvalues, largest first, and a rotation whose columns are their vectors.
 */
public record Eigen3(Vec3 values, Mat3 vectors) {
  /** The decomposition of a matrix's symmetric part, by Jacobi's rotations. */
  public static Eigen3 of(Mat3 matrix) {
    float unit = matrix.unit();
    Mat3 half = matrix.scale(unit).scale(0.5f);
    Mat3 a = half.add(half.transpose());
    Mat3 basis = Mat3.IDENTITY;
    for (int step = 0; step < Rotations.STEPS; step++) {
      Vec2 turn = Rotations.diagonalizing(a.x().x(), a.y().y(), a.x().y());
      a =
          Rotations.cycle(
              Rotations.turn(Rotations.cycle(Rotations.turn(a, turn)).transpose(), turn));
      basis = Rotations.cycle(Rotations.turn(basis, turn));
    }
    Vec3 values = new Vec3(a.x().x(), a.y().y(), a.z().z());
    return new Eigen3(
        Rotations.descending(values).scale(1 / unit),
        Rotations.sortRows(basis, values).transpose());
  }
}
