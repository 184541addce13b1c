package dev.weft.sparse.lu;

import dev.weft.sparse.HostMatrix;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Hermitian matrices for the tests, and an oracle for their inertia. */
final class SymmetricSystems {
  private final int size;
  private final IntStream.Builder rows = IntStream.builder();
  private final IntStream.Builder columns = IntStream.builder();
  private final DoubleStream.Builder real = DoubleStream.builder();
  private final DoubleStream.Builder imaginary = DoubleStream.builder();

  SymmetricSystems(int size) {
    this.size = size;
  }

  /** Adds to an element and to its mirror image. */
  void add(int row, int column, double re, double im) {
    rows.add(row).add(column);
    columns.add(column).add(row);
    real.add(re).add(row == column ? 0 : re);
    imaginary.add(im).add(-im);
  }

  HostMatrix build(boolean complex) {
    int[] i = rows.build().toArray();
    int[] j = columns.build().toArray();
    double[] re = real.build().toArray();
    return complex
        ? HostMatrix.ofComplexTriplets(size, size, i, j, re, imaginary.build().toArray())
        : HostMatrix.ofTriplets(size, size, i, j, re);
  }

  /** Scattered entries, under a diagonal that just outweighs them. */
  static HostMatrix definite(Random random, int n, int scattered, boolean complex) {
    SymmetricSystems a = new SymmetricSystems(n);
    for (int i = 0; i < n; i++) a.add(i, i, 0.1, 0);
    for (int k = 0; k < scattered; k++) {
      int i = random.nextInt(n);
      int j = random.nextInt(n);
      if (i == j) continue;
      double re = random.nextDouble(-1, 1);
      double im = complex ? random.nextDouble(-1, 1) : 0;
      a.add(i, j, re, im);
      a.add(i, i, Math.hypot(re, im), 0);
      a.add(j, j, Math.hypot(re, im), 0);
    }
    return a.build(complex);
  }

  /**
   * A KKT matrix: an indefinite block with part of its diagonal, and constraints with none. As a
   * rule it is regular.
   */
  static HostMatrix saddle(
      Random random, int variables, int constraints, int scattered, boolean complex) {
    SymmetricSystems a = new SymmetricSystems(variables + constraints);
    for (int i = 0; i < variables; i++) {
      if (i < constraints) a.add(variables + i, i, random.nextDouble(1, 2), 0);
      if (i >= constraints || random.nextBoolean()) a.add(i, i, random.nextGaussian(), 0);
    }
    for (int k = 0; k < scattered; k++) {
      int i = random.nextInt(variables + constraints);
      a.add(i, random.nextInt(variables), random.nextGaussian(), random.nextGaussian());
    }
    return a.build(complex);
  }

  /** The same pattern, with something added to each stored element of the diagonal. */
  static HostMatrix shifted(HostMatrix a, IntToDoubleFunction shift) {
    int[] rows = Systems.rowIndices(a);
    int[] columns = a.columnIndices();
    double[] values = a.values();
    for (int k = 0; k < rows.length; k++) {
      if (rows[k] == columns[k]) values[k] += shift.applyAsDouble(rows[k]);
    }
    return Systems.withValues(a, values);
  }

  /** Of the dense matrix, by Jacobi's rotations. A complex one is a real one of twice the size. */
  static double[] eigenvalues(HostMatrix matrix) {
    int n = matrix.rows();
    int size = matrix.isComplex() ? 2 * n : n;
    double[][] a = new double[size][size];
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < size; j++)
        a[i][j] =
            i / n == j / n
                ? matrix.get(i % n, j % n)
                : (i / n - j / n) * matrix.getImaginary(i % n, j % n);
    }
    for (boolean turned = true; turned; ) {
      turned = false;
      for (int p = 0; p < size; p++) {
        for (int q = p + 1; q < size; q++) turned |= rotate(a, p, q);
      }
    }
    double[] all = IntStream.range(0, size).mapToDouble(i -> a[i][i]).sorted().toArray();
    return IntStream.range(0, n).mapToDouble(i -> all[i * (size / n)]).toArray();
  }

  static Inertia inertia(double[] eigenvalues) {
    return inertia(eigenvalues, 0);
  }

  static Inertia inertia(double[] eigenvalues, double tolerance) {
    int positive = (int) Arrays.stream(eigenvalues).filter(value -> value > tolerance).count();
    int negative = (int) Arrays.stream(eigenvalues).filter(value -> value < -tolerance).count();
    return new Inertia(positive, negative, eigenvalues.length - positive - negative);
  }

  private static boolean rotate(double[][] a, int p, int q) {
    if (Math.abs(a[p][q]) < 1e-15) return false;
    double angle = Math.atan(2 * a[p][q] / (a[p][p] - a[q][q])) / 2;
    double cos = Math.cos(angle);
    double sin = Math.sin(angle);
    double moved = Math.tan(angle) * a[p][q];
    double first = a[p][p] + moved;
    double second = a[q][q] - moved;
    for (int k = 0; k < a.length; k++) {
      double x = a[p][k];
      double y = a[q][k];
      if (k == p || k == q) continue;
      a[p][k] = a[k][p] = cos * x + sin * y;
      a[q][k] = a[k][q] = cos * y - sin * x;
    }
    a[p][p] = first;
    a[q][q] = second;
    a[p][q] = a[q][p] = 0;
    return true;
  }
}
