package dev.weft.sparse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.sparse.Preconditioner.Side;
import dev.weft.testing.OnFastDevices;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The solvers on public matrices, beside what SciPy's same methods do. */
class PublicMatricesTest {
  /** The entries times iterations that a CPU is given for one solve. A GPU takes them all. */
  private static final double CPU_WORK = 2e6;

  @OnFastDevices
  void solvesWhereSciPyDoes(Device device) throws IOException {
    Map<String, Reference> references = new HashMap<>();
    for (Reference reference : Reference.all()) references.put(reference.file(), reference);
    Map<String, HostMatrix> matrices = new HashMap<>();
    List<String> failures = new ArrayList<>();
    for (String line : verdicts()) {
      String[] cells = line.split("\t", -1);
      Reference reference = Objects.requireNonNull(references.get(cells[0]));
      double work = reference.number("stored") * Integer.parseInt(cells[4]);
      // Where rounding alone decides SciPy's success, it decides ours.
      if (!cells[3].equals("always") || (work > CPU_WORK && !device.capabilities().hardwareLanes()))
        continue;
      if (!matrices.containsKey(cells[0])) matrices.put(cells[0], reference.read());

      KrylovMethod method = KrylovMethod.valueOf(cells[1].toUpperCase(Locale.ROOT));
      boolean jacobi = cells[2].equals("jacobi");
      SolveOptions options =
          SolveOptions.defaults()
              .withMaxIterations(20_000)
              .withPreconditioner(jacobi ? Preconditioner.jacobi() : Preconditioner.none())
              .withSide(method == KrylovMethod.GMRES ? Side.LEFT : Side.RIGHT);
      SolveResult result =
          solve(device, method, Objects.requireNonNull(matrices.get(cells[0])), options);
      if (result.status() != SolveStatus.CONVERGED) failures.add(line + ": " + result);
    }
    assertNotEquals(Map.of(), matrices);
    assertEquals(List.of(), failures);
  }

  @OnFastDevices
  void everyStatusIsHonest(Device device) throws IOException {
    SolveOptions options =
        SolveOptions.defaults().withPreconditioner(Preconditioner.none()).withMaxIterations(60);
    for (Reference reference : Reference.all()) {
      if (reference.number("stored") > 10_000
          || !reference.text("rows").equals(reference.text("cols"))) continue;
      HostMatrix matrix = reference.read();
      for (KrylovMethod method :
          List.of(KrylovMethod.CG, KrylovMethod.BICGSTAB, KrylovMethod.GMRES))
        solve(device, method, matrix, options);
    }
  }

  private static SolveResult solve(
      Device device, KrylovMethod method, HostMatrix host, SolveOptions options) {
    DType<?> type = host.isComplex() ? DType.COMPLEX128 : DType.F64;
    try (CsrMatrix<?> a = CsrMatrix.of(device, type, host)) {
      return Systems.solveHonestly(method, a, host, options, Systems.timesOnes(host));
    }
  }

  private static List<String> verdicts() throws IOException {
    try (InputStream in = PublicMatricesTest.class.getResourceAsStream("/scipy-verdicts.tsv")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8).lines().skip(2).toList();
    }
  }
}
