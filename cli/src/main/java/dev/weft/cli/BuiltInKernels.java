package dev.weft.cli;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.Preconditioner;
import dev.weft.sparse.SolveOptions;
import dev.weft.sparse.Solver;
import java.util.List;
import java.util.stream.IntStream;

/** The program that {@code weft compile} runs without a file: it launches Weft's own kernels. */
final class BuiltInKernels {
  private static final List<DType<?>> TYPES =
      List.of(
          DType.I8, DType.I16, DType.I32, DType.I64, DType.F16, DType.BF16, DType.F32, DType.F64);

  /** Rows that are short, that a group of lanes shares, and that several blocks share. */
  private static final List<Integer> ROW_LENGTHS = List.of(4, 200, 2500);

  /** Out of reach, so that a solve also takes the steps that detect stagnation. */
  private static final double TOLERANCE = 1e-30;

  private BuiltInKernels() {}

  static void main() {
    launchOn(Device.best());
  }

  static void launchOn(Device device) {
    for (DType<?> type : TYPES) fillAndCopy(device, type);
    for (int length : ROW_LENGTHS) {
      HostMatrix matrix = arrowhead(length);
      solve(device, DType.F32, matrix);
      solve(device, DType.F64, matrix);
    }
  }

  private static <T> void fillAndCopy(Device device, DType<T> type) {
    try (var _ = Scope.open()) {
      DeviceArray<T> dense = DeviceArray.uninitialized(device, type, 4);
      dense.fill(type.one());
      DeviceArray<T> strided = dense.slice(0, 0, dense.length(), 2);
      strided.copyFrom(strided.copy());
    }
  }

  private static <T> void solve(Device device, DType<T> type, HostMatrix host) {
    try (var _ = Scope.open()) {
      CsrMatrix<T> matrix = CsrMatrix.of(device, type, host);
      DeviceArray<T> ones = DeviceArray.uninitialized(device, type, host.rows());
      ones.fill(type.one());
      matrix.multiply(ones, DeviceArray.uninitialized(device, type, host.rows()));
      for (Preconditioner preconditioner :
          List.of(Preconditioner.jacobi(), Preconditioner.none())) {
        SolveOptions options =
            SolveOptions.defaults().withTolerance(TOLERANCE).withPreconditioner(preconditioner);
        Solver.cg(matrix, options).solve(ones, DeviceArray.zeros(device, type, host.rows()));
      }
    }
  }

  /** A definite matrix with a diagonal, and a full first row and column. */
  private static HostMatrix arrowhead(int size) {
    IntStream.Builder rows = IntStream.builder();
    IntStream.Builder columns = IntStream.builder();
    double[] values = new double[3 * size];
    for (int i = 0; i < size; i++) {
      rows.add(i).add(0).add(i);
      columns.add(i).add(i).add(0);
      values[3 * i] = 3;
      values[3 * i + 1] = 1.0 / (size + i);
      values[3 * i + 2] = 1.0 / (size + i);
    }
    return HostMatrix.ofTriplets(
        size, size, rows.build().toArray(), columns.build().toArray(), values);
  }
}
