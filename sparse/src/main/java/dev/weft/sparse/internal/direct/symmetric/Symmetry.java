package dev.weft.sparse.internal.direct.symmetric;

import dev.weft.DeviceArray;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.direct.Transfers;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Scalar;
import java.util.Arrays;

/** What both symmetric factorizations ask of a matrix. */
final class Symmetry {
  private Symmetry() {}

  /**
   * The pattern without its diagonal. It waits for the values' device.
   *
   * @throws IllegalArgumentException unless the matrix is Hermitian, to half of its digits
   */
  static HostPattern checkedGraph(SystemPattern structure, DeviceArray<?> onDevice) {
    HostPattern rows = structure.rows;
    HostValues values = Transfers.download(onDevice);
    double[] largest = largestOfRows(rows, values);
    double tolerance = Math.sqrt(Numbers.roundoff(onDevice.type()));
    HostPattern graph = HostPattern.square(rows.rows(), rows.entries());
    int edges = 0;
    for (int row = 0; row < rows.rows(); row++) {
      for (int entry = rows.starts[row]; entry < rows.starts[row + 1]; entry++) {
        int column = rows.indices[entry];
        int mirror = rows.find(/* row= */ column, /* column= */ row);
        if (mirror < 0) throw refusal(row, column, "has no mirror image. Store both triangles");
        Scalar difference = values.get(entry).minus(values.get(mirror).conjugate());
        if (difference.largestPart() > tolerance * Math.min(largest[row], largest[column]))
          throw refusal(row, column, "differs from its mirror image. Use SparseLu");
        if (column != row) graph.indices[edges++] = column;
      }
      graph.starts[row + 1] = edges;
    }
    return new HostPattern(rows.rows(), graph.starts, Arrays.copyOf(graph.indices, edges));
  }

  static double[] largestOfRows(HostPattern rows, HostValues values) {
    double[] largest = new double[rows.rows()];
    for (int row = 0; row < rows.rows(); row++) {
      for (int entry = rows.starts[row]; entry < rows.starts[row + 1]; entry++)
        largest[row] = Math.max(largest[row], values.magnitude(entry));
    }
    return largest;
  }

  private static IllegalArgumentException refusal(int row, int column, String why) {
    return new IllegalArgumentException(
        "The matrix must be symmetric, or Hermitian if it is complex, but its entry in row "
            + row
            + " and column "
            + column
            + " "
            + why);
  }
}
