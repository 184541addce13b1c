package dev.weft.sparse;

import static dev.weft.sparse.Fixtures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HostMatrixTest {
  @Test
  void sumsDuplicatesAndKeepsZeros() {
    HostMatrix matrix =
        HostMatrix.ofTriplets(
            2, 2, new int[] {1, 1, 0, 1}, new int[] {1, 0, 1, 0}, new double[] {0, 1, 2, 6});
    assertArrayEquals(new int[] {0, 1, 3}, matrix.rowStarts());
    assertArrayEquals(new int[] {1, 0, 1}, matrix.columnIndices());
    assertArrayEquals(new double[] {0, 2, 7, 0}, matrix.toDense());
    assertEquals(7, matrix.get(1, 0));
    assertEquals(0, matrix.get(0, 0));
    assertThrows(IndexOutOfBoundsException.class, () -> matrix.get(0, 2));
  }

  @Test
  void randomTripletsAgreeWithDenseSums() {
    Random random = new Random(1);
    int[] rows = random.ints(900, 0, 17).toArray();
    int[] columns = random.ints(900, 0, 41).toArray();
    double[] real = random.doubles(900).toArray();
    double[] imaginary = random.doubles(900).toArray();
    double[] denseReal = new double[17 * 41];
    double[] denseImaginary = new double[17 * 41];
    for (int i = 0; i < rows.length; i++) {
      denseReal[rows[i] * 41 + columns[i]] += real[i];
      denseImaginary[rows[i] * 41 + columns[i]] += imaginary[i];
    }
    HostMatrix matrix = HostMatrix.ofComplexTriplets(17, 41, rows, columns, real, imaginary);
    assertArrayEquals(denseReal, matrix.toDense());
    assertEquals(Arrays.stream(denseReal).filter(value -> value != 0).count(), matrix.entries());
    for (int i = 0; i < denseReal.length; i++)
      assertEquals(denseImaginary[i], matrix.getImaginary(i / 41, i % 41));
  }

  @Test
  void isHermitianWithinATolerance() {
    assertTrue(Systems.banded(6, true, true).isHermitian(0));
    assertFalse(Systems.banded(6, true, false).isHermitian(0.1));
    HostMatrix nearly = Fixtures.dense(2, 2, 1, 100, 101, 1);
    assertTrue(nearly.isHermitian(0.02));
    assertFalse(nearly.isHermitian(0.005));
    assertFalse(Fixtures.dense(2, 2, 1, 0, 1, 1).isHermitian(0.5));
    assertFalse(Fixtures.dense(1, 1, Double.NaN).isHermitian(1));
    assertFalse(Fixtures.dense(1, 2).isHermitian(1));
  }

  @Test
  void isNotChangedThroughArrays() {
    double[] values = {3};
    HostMatrix matrix = HostMatrix.ofTriplets(1, 1, new int[1], new int[1], values);
    values[0] = 4;
    Arrays.fill(matrix.values(), 5);
    assertEquals(3, matrix.get(0, 0));
  }

  @Test
  void poissonJoinsPointsAtDistanceOne() {
    for (int n = 1; n <= 4; n++) {
      Fixtures.assertSameMatrix(laplacian(n, n * n, 4), HostMatrix.poisson2d(n));
      Fixtures.assertSameMatrix(laplacian(n, n * n * n, 6), HostMatrix.poisson3d(n));
    }
  }

  @Test
  void refusesBadInput() {
    assertRefused("at least 1", () -> HostMatrix.poisson2d(0));
    assertRefused("past the limit", () -> HostMatrix.poisson3d(700));
    assertRefused("past the limit", () -> HostMatrix.poisson3d(Integer.MAX_VALUE));
    assertRefused(
        "outside", () -> HostMatrix.ofTriplets(2, 2, new int[] {2}, new int[1], new double[1]));
    assertRefused(
        "2 row indices for 1",
        () -> HostMatrix.ofTriplets(2, 2, new int[2], new int[1], new double[1]));
    assertRefused("-1 x 2", () -> Fixtures.dense(-1, 2));
    assertRefused("past the limit", () -> Fixtures.dense(50_000, 50_000).toDense());
  }

  private static HostMatrix laplacian(int n, int points, int diagonal) {
    double[] elements = new double[points * points];
    for (int a = 0; a < points; a++) {
      for (int b = 0; b < points; b++) {
        int distance =
            IntStream.of(a % n - b % n, a / n % n - b / n % n, a / n / n - b / n / n)
                .map(Math::abs)
                .sum();
        if (distance <= 1) elements[a * points + b] = distance == 0 ? diagonal : -1;
      }
    }
    return Fixtures.dense(points, points, elements);
  }
}
