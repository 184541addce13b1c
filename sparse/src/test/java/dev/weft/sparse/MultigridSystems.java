package dev.weft.sparse;

import static dev.weft.sparse.KrylovMethod.CG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.sparse.internal.storage.Triplets;
import dev.weft.sparse.internal.vectors.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Diffusion problems, and solves of them whose residuals are checked on the host. */
final class MultigridSystems {
  static final SolveOptions OPTIONS = with(MultigridOptions.defaults());

  /** The conductivity along an axis, at a point of the unit square or cube. */
  interface Conductivity {
    double at(int axis, double[] point);
  }

  static final Conductivity EVEN = (_, _) -> 1;

  private MultigridSystems() {}

  static SolveOptions with(MultigridOptions options) {
    return SolveOptions.defaults().withPreconditioner(Preconditioner.multigrid(options));
  }

  static int assertSolves(Device device, double most, HostMatrix host) {
    try (CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, host)) {
      return assertSolves(most, CG, a, host, OPTIONS).iterations();
    }
  }

  static SolveResult assertSolves(
      double most,
      KrylovMethod method,
      LinearOperator<?> a,
      HostMatrix host,
      SolveOptions options) {
    double[] b = Systems.random(host.rows(), host.isComplex());
    return assertConverged(most, Systems.solveHonestly(method, a, host, options, b));
  }

  static SolveResult assertConverged(double most, SolveResult result) {
    assertEquals(SolveStatus.CONVERGED, result.status(), result.toString());
    assertTrue(result.iterations() <= most, result + ", not at most " + most);
    return result;
  }

  /** Finite volumes on a grid, whose walls are held at zero or else insulated. */
  static HostMatrix diffusion(int side, int dimensions, Conductivity k, boolean held) {
    int n = Math.powExact(side, dimensions);
    Triplets triplets = new Triplets(n, n, false);
    for (int row = 0; row < n; row++) {
      for (int axis = 0, stride = 1; axis < dimensions; axis++, stride *= side) {
        int place = row / stride % side;
        for (int up = 0; up < 2; up++) {
          double[] face = new double[dimensions];
          for (int other = 0, rest = row; other < dimensions; other++, rest /= side)
            face[other] = (rest % side + (other == axis ? up : 0) + 0.5) / (side + 1);
          boolean inside = up == 0 ? place > 0 : place < side - 1;
          if (inside || held) triplets.add(row, row, k.at(axis, face), 0);
          if (inside) triplets.add(row, row + (2 * up - 1) * stride, -k.at(axis, face), 0);
        }
      }
    }
    return new HostMatrix(triplets.compress());
  }

  interface Entries {
    Scalar at(int row, int column, double value);
  }

  static HostMatrix map(HostMatrix a, Entries entries) {
    int[] columns = a.columnIndices();
    int[] rows = new int[columns.length];
    for (int row = 0; row < a.rows(); row++)
      Arrays.fill(rows, a.csr.pattern.starts[row], a.csr.pattern.starts[row + 1], row);
    List<Scalar> values =
        IntStream.range(0, rows.length)
            .mapToObj(k -> entries.at(rows[k], columns[k], a.csr.values[k]))
            .toList();
    double[] real = values.stream().mapToDouble(Scalar::re).toArray();
    double[] imaginary = values.stream().mapToDouble(Scalar::im).toArray();
    return Arrays.stream(imaginary).allMatch(part -> part == 0)
        ? HostMatrix.ofTriplets(a.rows(), a.columns(), rows, columns, real)
        : HostMatrix.ofComplexTriplets(a.rows(), a.columns(), rows, columns, real, imaginary);
  }
}
