package dev.weft.fem;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class Mat3dTest {
  private static final Mat3d A =
      new Mat3d(new Vec3d(2, 1, 3), new Vec3d(1, 4, 5), new Vec3d(2, 1, 7));

  @Test
  void agreesWithSumsByHand() {
    assertEquals(28, A.determinant());
    assertEquals(13, A.trace());
    assertEquals(new Vec3d(3, 5, 7), A.transpose().row(2));
    assertEquals(new Vec3d(13, 24, 25), A.multiply(new Vec3d(1, 2, 3)));
    assertEquals(new Vec3d(14, 21, 26), A.multiply(A.transpose()).x());
    Mat3d error = A.multiply(A.inverse()).subtract(Mat3d.IDENTITY);
    assertEquals(0, error.dot(error), 1e-28);
  }
}
