package dev.weft.sparse.lu;

import static dev.weft.DType.F64;
import static dev.weft.sparse.lu.Systems.assertSolves;
import static dev.weft.sparse.lu.Systems.factor;
import static dev.weft.sparse.lu.Systems.rightSides;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.MatrixMarket;
import dev.weft.sparse.internal.direct.lu.LuPivoting.Supernodal;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class PublicMatricesTest {
  private static final Set<String> SINGULAR = Set.of("bcspwr10", "rajat01");

  /**
   * The fewest entries that KLU 1.3.9 stores, with one diagonal: AMD or COLAMD, each with its
   * defaults and with a threshold of 0.1 and no blocks or scaling.
   */
  private static final Map<String, Integer> KLU_ENTRIES =
      Map.ofEntries(
          Map.entry("1138_bus", 5_392),
          Map.entry("494_bus", 2_334),
          Map.entry("add32", 23_942),
          Map.entry("adder_dcop_05", 11_606),
          Map.entry("bayer10", 337_793),
          Map.entry("bcsstk01", 930),
          Map.entry("bcsstk13", 529_881),
          Map.entry("bcsstk16", 1_619_482),
          Map.entry("case_ACTIVSg10k_Jac", 250_004),
          Map.entry("case_ACTIVSg2000_Jac", 77_389),
          Map.entry("gr_30_30", 31_796),
          Map.entry("memplus", 126_152),
          Map.entry("nos7", 37_161),
          Map.entry("orsirr_1", 50_374),
          Map.entry("plskz362", 7_064),
          Map.entry("rajat19", 6_986),
          Map.entry("sherman5", 126_962),
          Map.entry("west0479", 4_032));

  @OnFastDevices
  void solvesEverySquareMatrixWithNoMoreFillThanKlu(Device device) throws IOException {
    int compared = 0;
    try (Stream<Path> files = Files.list(data("matrices"))) {
      for (Path file : files.filter(f -> f.toString().endsWith(".mtx.gz")).toList()) {
        HostMatrix a = MatrixMarket.read(file);
        if (a.rows() != a.columns()) continue;
        String name = file.getFileName().toString().replace(".mtx.gz", "");
        DType<?> type = a.isComplex() ? DType.COMPLEX128 : F64;
        solve(device, type, a, name, Supernodal.WHERE_FASTER);
        if (!KLU_ENTRIES.containsKey(name)) continue;
        long entries = solve(device, type, a, name, Supernodal.NEVER);
        assertTrue(entries <= KLU_ENTRIES.get(name), name + " has " + entries);
        compared++;
      }
    }
    assertEquals(KLU_ENTRIES.size(), compared);
  }

  private static <T> long solve(
      Device device, DType<T> type, HostMatrix a, String name, Supernodal way) {
    try (var _ = Scope.open()) {
      SparseLu<T> lu = new SparseLu<>(CsrMatrix.of(device, type, a), LuOptions.defaults(), way);
      assertEquals(
          SINGULAR.contains(name) ? LuStatus.SINGULAR : LuStatus.SOLVED, lu.status(), name);
      if (SINGULAR.contains(name)) return 0;
      DeviceArray<T> b = rightSides(device, type, a.rows());
      DeviceArray<T> x = b.copy();
      assertSolves(a, b, x, lu.solve(b, x));
      assertSolves(Systems.transposed(a), b, x, lu.solveTransposed(b, x));
      return lu.factorEntries();
    }
  }

  @OnFastDevices
  void anElasticBodyWithUnsymmetricValuesGetsSupernodes(Device device) throws IOException {
    HostMatrix stiffness = MatrixMarket.read(data("matrices").resolve("bcsstk16.mtx.gz"));
    HostMatrix a = Systems.perturbed(stiffness, new Random(1));
    SupernodalLuTest.assertSolvesBothWays(factor(device, F64, a), F64, a, 1);
  }

  @OnFastDevices
  void refactorsTheSmallKktSequence(Device device) throws IOException {
    Path folder = data("kkt").resolve("ACTIVSg200");
    HostMatrix first = MatrixMarket.read(folder.resolve("matrix_10.mtx.gz"));
    HostMatrix next = MatrixMarket.read(folder.resolve("matrix_11.mtx.gz"));
    double[] b = MatrixMarket.readVector(folder.resolve("rhs_11.mtx.gz"));
    for (SparseLu<Double> lu : bothWays(device, first, 68_257))
      assertRefactors(lu, next, b, 26.6017935);
  }

  @OnFastDevices
  void refactorsTheLargeKktSequence(Device device) throws IOException {
    for (SparseLu<Double> lu : bothWays(device, assemble("09"), 1_997_804))
      assertRefactors(lu, assemble("10"), largeRightSide(), 11132.3719);
  }

  /** A grid's matrix by columns, and as it is by default, which on a GPU is with supernodes. */
  private static List<SparseLu<Double>> bothWays(Device device, HostMatrix a, int fewestOfKlu) {
    SparseLu<Double> byColumns =
        new SparseLu<>(CsrMatrix.of(device, F64, a), LuOptions.defaults(), Supernodal.NEVER);
    assertTrue(byColumns.factorEntries() <= fewestOfKlu);
    SparseLu<Double> usual = factor(device, F64, a);
    assertEquals(usual.mode() == ComputeMode.GPU, SupernodalLuTest.hasSupernodes(usual));
    return List.of(byColumns, usual);
  }

  private static double[] largeRightSide() throws IOException {
    DoubleStream.Builder b = DoubleStream.builder();
    for (String part : List.of("rx", "rs", "ry", "ryd"))
      DoubleStream.of(block(part, "10").toDense()).forEach(b);
    return b.build().toArray();
  }

  private static void assertRefactors(
      DirectSolver<Double> lu, HostMatrix a, double[] rightSide, double sciPyNorm) {
    F64Array b = F64Array.of(lu.device(), rightSide);
    F64Array x = b.copy();
    lu.refactor(F64Array.of(lu.device(), a.values()));
    LuResult result = lu.solve(b, x);
    assertSolves(a, b, x, result);
    assertEquals(Factorization.REFACTORED, result.factorization());
    double norm = Math.sqrt(Arrays.stream(x.toArray()).map(v -> v * v).sum());
    assertEquals(sciPyNorm, norm, 1e-7 * sciPyNorm);
  }

  @OnFastDevices
  void aRowOfZerosSpoilsOnlyItsOwnContingency(Device device) throws IOException {
    HostMatrix base = MatrixMarket.read(data("matrices").resolve("case_ACTIVSg2000_Jac.mtx.gz"));
    Random random = new Random(3);
    List<HostMatrix> variants = new ArrayList<>();
    F64Array values = F64Array.zeros(device, 30, base.entries());
    for (int k = 0; k < values.extent(0); k++) {
      double[] own = Systems.perturbed(base, random).values();
      int row = random.nextInt(base.rows());
      if (k % 10 == 9) Arrays.fill(own, base.rowStarts()[row], base.rowStarts()[row + 1], 0);
      variants.add(Systems.withValues(base, own));
      values.select(0, k).copyFrom(own);
    }
    DeviceArray<Double> b = rightSides(device, F64, variants.size(), base.rows());
    DeviceArray<Double> x = b.copy();
    List<LuResult> results = factor(device, F64, base).solveBatch(values, b, x);
    for (int k = 0; k < variants.size(); k++) {
      if (k % 10 == 9) assertEquals(LuStatus.SINGULAR, results.get(k).status());
      else assertSolves(variants.get(k), b.select(0, k), x.select(0, k), results.get(k));
    }
  }

  @OnFastDevices
  void choleskySolvesTheDefiniteMatrices(Device device) throws IOException {
    for (String name :
        List.of(
            "1138_bus",
            "494_bus",
            "bcsstk01",
            "bcsstk13",
            "bcsstk16",
            "gr_30_30",
            "mhd1280b",
            "nos7")) {
      HostMatrix a = MatrixMarket.read(data("matrices").resolve(name + ".mtx.gz"));
      DType<?> type = a.isComplex() ? DType.COMPLEX128 : F64;
      assertDefinite(device, type, a);
    }
  }

  private static <T> void assertDefinite(Device device, DType<T> type, HostMatrix a) {
    try (var _ = Scope.open()) {
      CsrMatrix<T> matrix = CsrMatrix.of(device, type, a);
      DeviceArray<T> b = rightSides(device, type, a.rows());
      DeviceArray<T> x = b.copy();
      assertSolves(a, b, x, SparseCholesky.factor(matrix, LuOptions.defaults()).solve(b, x));
    }
  }

  @OnFastDevices
  void ldltHasTheInertiaOfTheSmallKktSequence(Device device) throws IOException {
    // From NumPy's dense eigenvalues of each matrix.
    Inertia inertia = new Inertia(2768, 1876);
    Path folder = data("kkt").resolve("ACTIVSg200");
    HostMatrix first = MatrixMarket.read(folder.resolve("matrix_10.mtx.gz"));
    SparseLdlt<Double> ldlt = SparseLdltTest.factor(device, F64, first);
    SparseLdltTest.assertFactored(ldlt, F64, first, inertia);
    HostMatrix next = MatrixMarket.read(folder.resolve("matrix_11.mtx.gz"));
    assertRefactors(
        ldlt, next, MatrixMarket.readVector(folder.resolve("rhs_11.mtx.gz")), 26.6017935);
    assertEquals(Optional.of(inertia), ldlt.inertia());
  }

  @OnFastDevices
  void ldltRefactorsTheLargeKktSequence(Device device) throws IOException {
    SparseLdlt<Double> ldlt = SparseLdltTest.factor(device, F64, assemble("09"));
    assertRefactors(ldlt, assemble("10"), largeRightSide(), 11132.3719);
    // Near a minimum, each constraint gives one negative eigenvalue.
    int constraints = block("J", "10").rows() + block("Jd", "10").rows();
    assertEquals(Optional.of(new Inertia(ldlt.size() - constraints, constraints)), ldlt.inertia());
    assertEquals(1, ldlt.freshFactorizations());
  }

  private static HostMatrix assemble(String step) throws IOException {
    HostMatrix h = block("H", step);
    HostMatrix d = block("Dd", step);
    HostMatrix j = block("J", step);
    int equalities = h.rows() + d.rows();
    int inequalities = equalities + j.rows();
    Assembly k = new Assembly(IntStream.builder(), IntStream.builder(), DoubleStream.builder());
    k.add(h, 0, 0);
    k.add(d, h.rows(), h.rows());
    k.add(j, equalities, 0);
    k.add(block("Jd", step), inequalities, 0);
    int[] diagonal = IntStream.range(0, d.rows()).toArray();
    double[] minusOnes = DoubleStream.generate(() -> -1).limit(d.rows()).toArray();
    k.add(
        HostMatrix.ofTriplets(d.rows(), d.rows(), diagonal, diagonal, minusOnes),
        inequalities,
        h.rows());
    int n = inequalities + d.rows();
    return HostMatrix.ofTriplets(
        n, n, k.rows.build().toArray(), k.columns.build().toArray(), k.values.build().toArray());
  }

  private record Assembly(
      IntStream.Builder rows, IntStream.Builder columns, DoubleStream.Builder values) {
    /** A block below the diagonal is mirrored. */
    void add(HostMatrix block, int top, int left) {
      IntStream.of(Systems.rowIndices(block)).forEach(row -> rows.add(top + row));
      IntStream.of(block.columnIndices()).forEach(column -> columns.add(left + column));
      DoubleStream.of(block.values()).forEach(values);
      if (top > left) add(Systems.transposed(block), left, top);
    }
  }

  private static HostMatrix block(String name, String step) throws IOException {
    return MatrixMarket.read(
        data("kkt").resolve("ACTIVSg2000_blocks/" + name + "_" + step + ".mtx.gz"));
  }

  private static Path data(String name) {
    Path folder = Path.of(System.getenv().getOrDefault("WEFT_DATA", "../shared/data"), name);
    Tools.assume(Files.isDirectory(folder), "The test data in " + folder);
    return folder;
  }
}
