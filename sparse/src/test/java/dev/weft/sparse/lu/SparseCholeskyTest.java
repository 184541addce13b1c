package dev.weft.sparse.lu;

import static dev.weft.DType.F64;
import static dev.weft.sparse.lu.SymmetricSystems.definite;
import static dev.weft.sparse.lu.SymmetricSystems.shifted;
import static dev.weft.sparse.lu.Systems.assertSolves;
import static dev.weft.sparse.lu.Systems.entries;
import static dev.weft.sparse.lu.Systems.full;
import static dev.weft.sparse.lu.Systems.rightSides;
import static dev.weft.sparse.lu.Systems.vector;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Graph;
import dev.weft.I32Array;
import dev.weft.Scope;
import dev.weft.Tape;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SparseCholeskyTest {
  private static final Device CPU = Device.of("cpu");

  @OnEveryDevice
  void solvesAMeshWithoutRefinement(Device device) {
    refactorAndSolve(device, F64, HostMatrix.poisson3d(TestDevices.size(device, 24, 4)));
  }

  @OnEveryDevice
  void solvesInSinglePrecision(Device device) {
    int n = TestDevices.size(device, 400, 7);
    refactorAndSolve(device, DType.F32, definite(new Random(1), n, 4 * n, false));
  }

  @OnEveryDevice
  void solvesHermitianMatrices(Device device) {
    int n = TestDevices.size(device, 400, 7);
    refactorAndSolve(device, DType.COMPLEX128, definite(new Random(1), n, 4 * n, true));
  }

  /** Two dense blocks under a dense border, so that even a small matrix takes every kernel. */
  @OnEveryDevice
  void solvesDenseBlocks(Device device) {
    int block = TestDevices.size(device, 601, 35);
    int n = 2 * block + TestDevices.size(device, 530, 23);
    Random random = new Random(2);
    SymmetricSystems a = new SymmetricSystems(n);
    for (int i = 0; i < n; i++) {
      a.add(i, i, n / 4.0, 0);
      for (int j = i < block || i >= 2 * block ? 0 : block; j < i; j++)
        a.add(i, j, random.nextDouble(-1, 1), 0);
    }
    HostMatrix matrix = a.build(false);
    assertSolvesAtOnce(factor(device, F64, matrix), F64, matrix);
  }

  @OnEveryDevice
  void solvesAMatrixWithDenseRows(Device device) {
    int n = TestDevices.size(device, 50_000, 620);
    Random random = new Random(5);
    SymmetricSystems a = new SymmetricSystems(n);
    for (int i = 0; i < n; i++) {
      a.add(i, i, i < 3 ? n : 4, 0);
      for (int j = 0; j < Math.min(i, 3); j++) a.add(i, j, random.nextDouble(-1, 1), 0);
    }
    HostMatrix matrix = a.build(false);
    assertSolvesAtOnce(factor(device, F64, matrix), F64, matrix);
  }

  @OnEveryDevice
  void theSmallestPivotCanBeChosen(Device device) {
    SymmetricSystems a = new SymmetricSystems(2);
    a.add(0, 0, 1, 0);
    a.add(1, 0, 1, 0);
    a.add(1, 1, 1 + 0x1p-48, 0);
    CsrMatrix<Double> matrix = CsrMatrix.of(device, F64, a.build(false));
    LuOptions usual = LuOptions.defaults();
    assertEquals(LuStatus.NOT_DEFINITE, SparseCholesky.factor(matrix, usual).status());
    assertEquals(
        LuStatus.SOLVED, SparseCholesky.factor(matrix, usual.withSmallestPivot(0)).status());
    assertThrows(IllegalArgumentException.class, () -> usual.withSmallestPivot(-1));
  }

  @OnEveryDevice
  void solvesRandomPatterns(Device device) {
    Random random = new Random(3);
    for (int trial = 0; trial < TestDevices.size(device, 60, 2); trial++) {
      int n = 1 + random.nextInt(trial < 2 ? 12 : trial < 50 ? 150 : 1500);
      refactorAndSolve(device, F64, definite(random, n, random.nextInt(5 * n), false));
    }
  }

  private static <T> void refactorAndSolve(Device device, DType<T> type, HostMatrix a) {
    try (var _ = Scope.open()) {
      SparseCholesky<T> cholesky = factor(device, type, a);
      assertEquals(Factorization.FIRST, assertSolvesAtOnce(cholesky, type, a).factorization());
      HostMatrix next = shifted(a, i -> i % 3);
      cholesky.refactor(entries(device, type, next));
      assertEquals(
          Factorization.REFACTORED, assertSolvesAtOnce(cholesky, type, next).factorization());
      DeviceArray<T> b = rightSides(device, type, 2, a.rows());
      DeviceArray<T> x = b.copy();
      LuResult result = cholesky.solveTransposed(x, x);
      assertEquals(0, result.refinementSteps());
      for (int k = 0; k < 2; k++)
        assertSolves(Systems.transposed(next), b.select(0, k), x.select(0, k), result);
      assertEquals(type.one(), cholesky.determinantSign());
    }
  }

  /** Refinement would hide a wrong factor. */
  private static <T> LuResult assertSolvesAtOnce(
      SparseCholesky<T> cholesky, DType<T> type, HostMatrix a) {
    DeviceArray<T> b = rightSides(cholesky.device(), type, a.rows());
    DeviceArray<T> x = b.copy();
    LuResult result = cholesky.solve(b, x);
    assertSolves(a, b, x, result);
    assertEquals(0, result.refinementSteps());
    return result;
  }

  @OnEveryDevice
  void namesTheColumnThatIsNotDefinite(Device device) {
    HostMatrix a = HostMatrix.poisson2d(TestDevices.size(device, 60, 4));
    int column = a.rows() / 3;
    SparseCholesky<Double> cholesky = factor(device, F64, shifted(a, i -> i == column ? -5 : 0));
    assertEquals(OptionalInt.of(column), cholesky.failedColumn());
    F64Array b = (F64Array) rightSides(device, F64, a.rows());
    assertEquals(LuStatus.NOT_DEFINITE, cholesky.solve(b, b).status());
    assertTrue(Arrays.stream(b.toArray()).allMatch(Double::isNaN));

    cholesky.refactor(entries(device, F64, shifted(a, i -> i == 1 ? Double.NaN : 0)));
    assertEquals(LuStatus.NOT_FINITE, cholesky.status());
    cholesky.refactor(entries(device, F64, a));
    assertEquals(OptionalInt.empty(), cholesky.failedColumn());
    assertSolvesAtOnce(cholesky, F64, a);
    assertEquals(1, cholesky.freshFactorizations());
  }

  @OnEveryDevice
  void aSemidefiniteMatrixIsNotDefinite(Device device) {
    assertEquals(LuStatus.NOT_DEFINITE, factor(device, F64, full(0.1, 0.3, 0.3, 0.9)).status());
    HostMatrix hollow = HostMatrix.ofTriplets(2, 2, new int[1], new int[1], new double[] {1});
    assertEquals(OptionalInt.of(1), factor(device, F64, hollow).failedColumn());
  }

  /** The factor is of one triangle, so only the residual can tell. */
  @OnEveryDevice
  void laterValuesThatAreNotSymmetricAreNotCalledSolvedUnlessTheyAre(Device device) {
    HostMatrix skewed = full(4, 3, -3, 4);
    DeviceArray<Double> b = vector(device, 1, 2);
    DeviceArray<Double> x = b.copy();
    CsrMatrix<Double> first = CsrMatrix.of(device, F64, full(4, 1, 1, 4));
    for (int steps : new int[] {0, 20}) {
      SparseCholesky<Double> cholesky =
          SparseCholesky.factor(first, LuOptions.defaults().withMaxRefinementSteps(steps));
      cholesky.refactor(entries(device, F64, skewed));
      LuResult result = cholesky.solve(b, x);
      if (steps == 0) assertEquals(LuStatus.INACCURATE, result.status());
      else assertSolves(skewed, b, x, result);
    }
  }

  @OnEveryDevice
  void isRightAtAnyScale(Device device) {
    HostMatrix a = full(4e-280, 1e-10, 1e-140, 1e-10, 4e260, 1e130, 1e-140, 1e130, 4);
    F64Array x = vector(device, 9e-140, 12e130, 15);
    factor(device, F64, a).substitute(x, x);
    double[] solution = x.toArray();
    assertArrayEquals(
        new double[] {1, 2, 3},
        new double[] {solution[0] * 1e-140, solution[1] * 1e130, solution[2]},
        1e-14);
  }

  @OnEveryDevice
  void solvesABatch(Device device) {
    HostMatrix a = HostMatrix.poisson3d(TestDevices.size(device, 12, 2));
    int systems = TestDevices.size(device, 21, 3);
    F64Array values = F64Array.zeros(device, systems, a.entries());
    double[] shifts = new Random(4).doubles(systems).toArray();
    shifts[1] = -6;
    for (int k = 0; k < systems; k++) {
      double shift = shifts[k];
      values.select(0, k).copyFrom(shifted(a, _ -> shift).values());
    }
    DeviceArray<Double> b = rightSides(device, F64, systems, a.rows());
    DeviceArray<Double> x = b.copy();
    List<LuResult> results = factor(device, F64, a).solveBatch(values, b, x);
    for (int k = 0; k < systems; k++) {
      double shift = shifts[k];
      if (k == 1) assertEquals(LuStatus.NOT_DEFINITE, results.get(k).status());
      else assertSolves(shifted(a, _ -> shift), b.select(0, k), x.select(0, k), results.get(k));
      assertEquals(0, results.get(k).refinementSteps());
    }
  }

  @OnEveryDevice
  void aGraphRepeatsItsResultsExactly(Device device) {
    HostMatrix a = HostMatrix.poisson3d(TestDevices.size(device, 16, 2));
    SparseCholesky<Double> cholesky = factor(device, F64, a);
    F64Array values = F64Array.of(device, shifted(a, _ -> -6).values());
    DeviceArray<Double> b = rightSides(device, F64, a.rows());
    F64Array x = F64Array.zeros(device, a.rows());
    cholesky.substitute(b, x);
    double[] first = x.toArray();
    I32Array factored = I32Array.of(device, new int[] {-1});
    Graph graph =
        device.record(
            () -> {
              cholesky.refactor(values);
              cholesky.storeFactored(factored);
              cholesky.substitute(b, x);
            });
    graph.replay();
    assertTrue(Arrays.stream(x.toArray()).allMatch(Double::isNaN));
    assertEquals(0, factored.get(0));
    assertEquals(LuStatus.NOT_DEFINITE, cholesky.status());
    values.copyFrom(a.values());
    graph.replay();
    assertEquals(1, factored.get(0));
    assertArrayEquals(first, x.toArray());
  }

  @OnEveryDevice
  void worksUnderATapeThatTracksOtherArrays(Device device) {
    HostMatrix a = full(4, 1, 1, 4);
    try (Tape tape = Tape.open(device)) {
      tape.watch(vector(device, 1));
      refactorAndSolve(device, F64, a);
    }
  }

  @OnEveryDevice
  void theModeDecidesWhereItRuns(Device device) {
    boolean gpu = ComputeMode.of(device, device) == ComputeMode.GPU;
    for (ComputeMode mode : gpu ? ComputeMode.values() : new ComputeMode[] {ComputeMode.CPU}) {
      Device data = mode == ComputeMode.HYBRID ? CPU : device;
      LuOptions options = LuOptions.defaults().withGpu(device).withMode(mode);
      CsrMatrix<Double> matrix = CsrMatrix.of(data, F64, full(4, 1, 1, 4));
      for (DirectSolver<Double> solver :
          List.of(SparseCholesky.factor(matrix, options), SparseLdlt.factor(matrix, options))) {
        solver.refactor(vector(data, 3, 1, 1, 5));
        I32Array factored = I32Array.zeros(data, 1);
        solver.storeFactored(factored);
        assertEquals(1, factored.get(0));
        F64Array x = F64Array.zeros(data, 2);
        LuResult result = solver.solve(vector(data, 5, 11), x);
        assertArrayEquals(new double[] {1, 2}, x.toArray(), 1e-14);
        assertEquals(mode == ComputeMode.AUTO ? ComputeMode.GPU : mode, result.mode());
      }
    }
  }

  @OnEveryDevice
  void anEmptyMatrixIsSolved(Device device) {
    CsrMatrix<Double> empty = CsrMatrix.of(device, F64, full());
    LuOptions options = LuOptions.defaults();
    for (DirectSolver<Double> solver :
        List.of(SparseCholesky.factor(empty, options), SparseLdlt.factor(empty, options)))
      assertEquals(LuStatus.SOLVED, solver.solve(vector(device), vector(device)).status());
  }

  @OnFastDevices
  void takesAtMostTwiceItsFactorsBytes(Device device) {
    CsrMatrix<Double> a = CsrMatrix.of(device, F64, HostMatrix.poisson3d(24));
    long before = device.memory().usedBytes();
    SparseCholesky<Double> cholesky = SparseCholesky.factor(a, LuOptions.defaults());
    cholesky.refactor(a.values());
    long taken = device.memory().usedBytes() - before;
    assertTrue(taken <= 2 * Double.BYTES * cholesky.factorEntries(), taken + " bytes");
  }

  @Test
  void refusesWhatIsNotHermitian() {
    assertRefused("row 0 and column 1 differs", F64, full(4, 1, 2, 4));
    int[] rows = {0, 1, 1};
    int[] columns = {0, 0, 1};
    double[] values = {4, 1, 4};
    assertRefused("both triangles", F64, HostMatrix.ofTriplets(2, 2, rows, columns, values));
    assertRefused("square", F64, HostMatrix.ofTriplets(2, 3, rows, columns, values));
    assertRefused(
        "Hermitian",
        DType.COMPLEX128,
        HostMatrix.ofComplexTriplets(2, 2, columns, columns, values, values));
  }

  private static void assertRefused(String words, DType<?> type, HostMatrix a) {
    String message =
        assertThrows(IllegalArgumentException.class, () -> factor(CPU, type, a)).getMessage();
    assertTrue(message.contains(words), message);
  }

  private static <T> SparseCholesky<T> factor(Device device, DType<T> type, HostMatrix a) {
    return SparseCholesky.factor(CsrMatrix.of(device, type, a), LuOptions.defaults());
  }
}
