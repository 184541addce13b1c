package dev.weft.sparse.lu;

import static dev.weft.DType.F64;
import static dev.weft.sparse.lu.Systems.assertSolves;
import static dev.weft.sparse.lu.Systems.entries;
import static dev.weft.sparse.lu.Systems.full;
import static dev.weft.sparse.lu.Systems.rightSides;
import static dev.weft.sparse.lu.Systems.vector;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Graph;
import dev.weft.Scope;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.internal.direct.lu.LuPivoting.Supernodal;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Scalar;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** LU on supernodes, which small matrices only get when a test asks for them. */
class SupernodalLuTest {
  @OnFastDevices
  void aMeshGetsSupernodesAndTakesAtMostTwiceTheirBytes(Device device) {
    HostMatrix a = convected(HostMatrix.poisson3d(28), 0.8);
    CsrMatrix<Double> matrix = CsrMatrix.of(device, F64, a);
    long before = device.memory().usedBytes();
    SparseLu<Double> lu = SparseLu.factor(matrix, LuOptions.defaults());
    lu.refactor(matrix.values());
    long taken = device.memory().usedBytes() - before;
    assertTrue(taken <= 2 * Double.BYTES * lu.factorEntries(), taken + " bytes");
    assertSolvesBothWays(lu, F64, a, 0);
    // An M-matrix has a positive determinant.
    assertEquals(1, lu.determinantSign());

    // Where convection dominates, the diagonal no longer does.
    HostMatrix fast = convected(HostMatrix.poisson3d(28), 100);
    lu.refactor(entries(device, F64, fast));
    assertSolvesBothWays(lu, F64, fast, 1);
    assertEquals(1, lu.freshFactorizations());
  }

  /** Rows of the identity make blocks, and the shuffled rows leave the pattern no symmetry. */
  @OnFastDevices
  void aMeshWithFixedValuesAndShuffledRowsGetsSupernodes(Device device) {
    HostMatrix mesh = convected(HostMatrix.poisson3d(22), 0.5);
    int n = mesh.rows();
    List<Integer> shuffled = new ArrayList<>(IntStream.range(0, n).boxed().toList());
    Collections.shuffle(shuffled, new Random(1));
    int[] rows = Systems.rowIndices(mesh);
    int[] columns = mesh.columnIndices();
    double[] values = mesh.values();
    int[] kept =
        IntStream.range(0, rows.length)
            .filter(k -> rows[k] % 22 > 0 || rows[k] == columns[k])
            .toArray();
    HostMatrix a =
        HostMatrix.ofTriplets(
            n,
            n,
            Arrays.stream(kept).map(k -> shuffled.get(rows[k])).toArray(),
            Arrays.stream(kept).map(k -> columns[k]).toArray(),
            Arrays.stream(kept)
                .mapToDouble(k -> values[k] * Math.pow(10, rows[k] % 7 - 3))
                .toArray());
    assertSolvesBothWays(Systems.factor(device, F64, a), F64, a, 1);
  }

  @OnEveryDevice
  void refactorsInSinglePrecision(Device device) {
    refactorAndSolve(device, DType.F32, new Random(1), TestDevices.size(device, 400, 7));
  }

  @OnEveryDevice
  void refactorsComplexMatrices(Device device) {
    refactorAndSolve(device, DType.COMPLEX128, new Random(1), TestDevices.size(device, 400, 7));
  }

  @OnFastDevices
  void refactorsComplexMatricesInSinglePrecision(Device device) {
    refactorAndSolve(device, DType.COMPLEX64, new Random(1), 400);
  }

  @OnEveryDevice
  void refactorsRandomPatterns(Device device) {
    Random random = new Random(2);
    for (int trial = 0; trial < TestDevices.size(device, 50, 1); trial++)
      refactorAndSolve(device, F64, random, 1 + random.nextInt(trial < 1 ? 12 : 300));
  }

  private static <T> void refactorAndSolve(Device device, DType<T> type, Random random, int n) {
    HostMatrix a = Systems.random(random, n, random.nextInt(n, 4 * n), type.isComplex());
    try (var _ = Scope.open()) {
      SparseLu<T> lu = factor(device, type, a);
      HostMatrix next = Systems.perturbed(a, random);
      lu.refactor(entries(device, type, next));
      assertSolvesBothWays(lu, type, next, 0);
      assertEquals(1, lu.freshFactorizations());
      assertHasTheDeterminantsSign(lu, type, next);
    }
  }

  /** Two blocks under a border take every kernel, and with no large diagonal rows are exchanged. */
  @OnEveryDevice
  void exchangesRowsInDenseBlocks(Device device) {
    solveDenseBlocks(
        device, F64, TestDevices.size(device, 531, 34), TestDevices.size(device, 150, 3));
  }

  @OnEveryDevice
  void exchangesRowsInComplexDenseBlocks(Device device) {
    solveDenseBlocks(
        device,
        DType.COMPLEX128,
        TestDevices.size(device, 101, 33),
        TestDevices.size(device, 70, 1));
  }

  private static <T> void solveDenseBlocks(Device device, DType<T> type, int block, int border) {
    int n = 2 * block + border;
    int[] places =
        IntStream.range(0, n * n).filter(k -> k / n / block + k % n / block != 1).toArray();
    int[] rows = Arrays.stream(places).map(k -> k / n).toArray();
    int[] columns = Arrays.stream(places).map(k -> k % n).toArray();
    Random random = new Random(3);
    double[] re = random.doubles(places.length, -1, 1).toArray();
    double[] im = random.doubles(places.length, -1, 1).toArray();
    HostMatrix a =
        type.isComplex()
            ? HostMatrix.ofComplexTriplets(n, n, rows, columns, re, im)
            : HostMatrix.ofTriplets(n, n, rows, columns, re);
    SparseLu<T> lu = factor(device, type, a);
    assertSolvesBothWays(lu, type, a, 1);
    assertHasTheDeterminantsSign(lu, type, a);
  }

  /** The columns that have no diagonal are paired, and find their rows in their panels. */
  @OnFastDevices
  void solvesSaddlePointsWithUnsymmetricValues(Device device) {
    Random random = new Random(4);
    for (int trial = 0; trial < 20; trial++) {
      int n = 2 + random.nextInt(200);
      HostMatrix a =
          Systems.perturbed(SymmetricSystems.saddle(random, n, n / 2, 4 * n, false), random);
      SparseLu<Double> lu = factor(device, F64, a);
      assertSolvesBothWays(lu, F64, a, 1);
      assertHasTheDeterminantsSign(lu, F64, a);
    }
  }

  /** Entries of size 1 cancel exactly, so that a panel often has no pivot where the matrix has. */
  @OnFastDevices
  void fallsBackOnColumnsOrReportsASingularMatrix(Device device) {
    Random random = new Random(5);
    int fallbacks = 0;
    int singular = 0;
    for (int trial = 0; trial < 100; trial++) {
      int n = 2 + random.nextInt(90);
      HostMatrix pattern = Systems.random(random, n, 2 * n, false);
      HostMatrix a =
          Systems.withValues(pattern, Arrays.stream(pattern.values()).map(Math::signum).toArray());
      SparseLu<Double> lu = factor(device, F64, a);
      assertHasTheDeterminantsSign(lu, F64, a);
      if (lu.status() == LuStatus.SINGULAR) {
        singular++;
        continue;
      }
      if (!hasSupernodes(lu)) fallbacks++;
      DeviceArray<Double> b = rightSides(device, F64, n);
      DeviceArray<Double> x = b.copy();
      assertSolves(a, b, x, lu.solve(b, x));
    }
    assertTrue(fallbacks > 0 && singular > 0, fallbacks + " and " + singular);
  }

  /** The analysis tries one right-hand side, and the tolerance is missed by the worst of many. */
  @OnFastDevices
  void fallsBackOnColumnsWhenASolveMissesTheTolerance(Device device) {
    Random random = new Random(6);
    int n = 150;
    HostMatrix a = full(random.doubles((long) n * n, -1, 1).toArray());
    CsrMatrix<Double> matrix = CsrMatrix.of(device, F64, a);
    DeviceArray<Double> b =
        vector(device, random.doubles(500L * n, -1, 1).toArray()).reshape(500, n);
    DeviceArray<Double> x = b.copy();
    LuOptions options = LuOptions.defaults().withMaxRefinementSteps(0).withPivotThreshold(1);
    double worst =
        new SparseLu<>(matrix, options.withTolerance(1e-9), Supernodal.ALWAYS)
            .solve(b, x)
            .backwardError();

    SparseLu<Double> lu =
        new SparseLu<>(matrix, options.withTolerance(0.99 * worst), Supernodal.ALWAYS);
    assertTrue(hasSupernodes(lu));
    LuResult result = lu.solve(b, x);
    assertSolves(a, b.select(0, 0), x.select(0, 0), result);
    assertEquals(Factorization.LARGE_RESIDUAL, result.factorization());
    assertFalse(hasSupernodes(lu));

    lu = new SparseLu<>(matrix, options.withTolerance(1e-20), Supernodal.ALWAYS);
    assertEquals(LuStatus.INACCURATE, lu.solve(b, x).status());
  }

  @OnEveryDevice
  void eachSystemOfABatchHasItsOwnStatus(Device device) {
    HostMatrix mesh = HostMatrix.poisson3d(TestDevices.size(device, 12, 2));
    int systems = TestDevices.size(device, 21, 4);
    F64Array values = F64Array.zeros(device, systems, mesh.entries());
    for (int k = 0; k < systems; k++)
      values.select(0, k).copyFrom(convected(mesh, k / 30.0).values());
    values.select(0, 1).slice(0, mesh.rowStarts()[1]).fill(0.0);
    values.select(0, 2).slice(5, 6).fill(Double.NaN);
    DeviceArray<Double> b = rightSides(device, F64, systems, mesh.rows());
    DeviceArray<Double> x = b.copy();
    List<LuResult> results = factor(device, F64, mesh).solveBatch(values, b, x);
    assertEquals(LuStatus.SINGULAR, results.get(1).status());
    assertEquals(LuStatus.NOT_FINITE, results.get(2).status());
    for (int k = 0; k < systems; k += k == 0 ? 3 : 1) {
      assertSolves(convected(mesh, k / 30.0), b.select(0, k), x.select(0, k), results.get(k));
      assertEquals(0, results.get(k).refinementSteps());
      assertFalse(results.get(k).factoredAfresh());
    }
  }

  @OnEveryDevice
  void aGraphRepeatsItsResultsAndSurvivesASingularMatrix(Device device) {
    HostMatrix a = convected(HostMatrix.poisson3d(TestDevices.size(device, 12, 2)), 0.5);
    SparseLu<Double> lu = factor(device, F64, a);
    F64Array values = F64Array.of(device, a.values());
    DeviceArray<Double> b = rightSides(device, F64, a.rows());
    F64Array x = F64Array.zeros(device, a.rows());
    lu.substitute(b, x);
    double[] first = x.toArray();
    Graph graph =
        device.record(
            () -> {
              lu.refactor(values);
              lu.substitute(b, x);
            });
    values.slice(0, a.rowStarts()[1]).fill(0.0);
    graph.replay();
    assertTrue(Arrays.stream(x.toArray()).allMatch(Double::isNaN));
    assertEquals(LuStatus.SINGULAR, lu.status());
    values.copyFrom(a.values());
    graph.replay();
    assertArrayEquals(first, x.toArray());
    assertTrue(hasSupernodes(lu));
  }

  @OnEveryDevice
  void isRightAtAnyScaleAndInEveryMode(Device device) {
    boolean gpu = ComputeMode.of(device, device) == ComputeMode.GPU;
    for (ComputeMode mode : gpu ? ComputeMode.values() : new ComputeMode[] {ComputeMode.CPU}) {
      Device data = mode == ComputeMode.HYBRID ? Device.of("cpu") : device;
      LuOptions options = LuOptions.defaults().withGpu(device).withMode(mode);
      double scale = mode == ComputeMode.CPU ? 1e-290 : 1e290;
      CsrMatrix<Double> a = CsrMatrix.of(data, F64, full(0, 2 * scale, 4 * scale, scale));
      SparseLu<Double> lu = new SparseLu<>(a, options, Supernodal.ALWAYS);
      F64Array x = vector(data, 2 * scale, 9 * scale);
      assertEquals(mode == ComputeMode.AUTO ? ComputeMode.GPU : mode, lu.solve(x, x).mode());
      assertArrayEquals(new double[] {2, 1}, x.toArray(), 1e-14);
      assertTrue(hasSupernodes(lu));
    }
  }

  /** Central differences of a flow along the diagonal of a mesh, at this cell Péclet number. */
  private static HostMatrix convected(HostMatrix diffusion, double peclet) {
    int[] rows = Systems.rowIndices(diffusion);
    int[] columns = diffusion.columnIndices();
    double[] values = diffusion.values();
    for (int k = 0; k < rows.length; k++)
      values[k] += peclet * Integer.signum(columns[k] - rows[k]);
    return Systems.withValues(diffusion, values);
  }

  /** More refinement would hide a wrong factor, and so would other pivots. */
  static <T> void assertSolvesBothWays(SparseLu<T> lu, DType<T> type, HostMatrix a, int steps) {
    DeviceArray<T> b = rightSides(lu.device(), type, 2, a.rows());
    DeviceArray<T> x = b.copy();
    LuResult result = lu.solve(b.select(0, 0), x.select(0, 0));
    assertSolves(a, b.select(0, 0), x.select(0, 0), result);
    assertTrue(result.refinementSteps() <= steps, result::toString);
    result = lu.solveTransposed(b, x);
    for (int k = 0; k < 2; k++)
      assertSolves(Systems.transposed(a), b.select(0, k), x.select(0, k), result);
    assertTrue(result.refinementSteps() <= steps, result::toString);
    assertTrue(hasSupernodes(lu));
  }

  /** Against a dense elimination with partial pivoting. */
  private static <T> void assertHasTheDeterminantsSign(
      SparseLu<T> lu, DType<T> type, HostMatrix a) {
    int n = a.rows();
    double[][] re = new double[n][n];
    double[][] im = new double[n][n];
    for (int i = 0; i < n * n; i++) {
      re[i / n][i % n] = a.get(i / n, i % n);
      im[i / n][i % n] = a.getImaginary(i / n, i % n);
    }
    Scalar sign = Scalar.of(1);
    boolean[] done = new boolean[n];
    for (int k = 0; k < n && !sign.isZero(); k++) {
      int column = k;
      List<Integer> left = IntStream.range(0, n).filter(i -> !done[i]).boxed().toList();
      int p =
          Collections.max(
              left, Comparator.comparingDouble(i -> Math.hypot(re[i][column], im[i][column])));
      done[p] = true;
      Scalar pivot = new Scalar(re[p][k], im[p][k]);
      sign = sign.times(pivot.sign()).times(pivot.abs() < 1e-11 ? 0 : 1 - left.indexOf(p) % 2 * 2);
      for (int i : left) {
        Scalar multiple = new Scalar(re[i][k], im[i][k]).over(pivot);
        for (int j = k + 1; j < n && i != p; j++) {
          re[i][j] -= multiple.re() * re[p][j] - multiple.im() * im[p][j];
          im[i][j] -= multiple.re() * im[p][j] + multiple.im() * re[p][j];
        }
      }
    }
    double error = Scalar.of(type, lu.determinantSign()).minus(sign).abs();
    assertEquals(0, error, Numbers.isSingle(type) ? 1e-4 : 1e-9, a::toString);
  }

  static boolean hasSupernodes(SparseLu<?> lu) {
    return lu.system.pivots() instanceof SupernodalPivots;
  }

  private static <T> SparseLu<T> factor(Device device, DType<T> type, HostMatrix a) {
    return new SparseLu<>(CsrMatrix.of(device, type, a), LuOptions.defaults(), Supernodal.ALWAYS);
  }
}
