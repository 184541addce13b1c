package dev.weft.sparse.lu;

import static dev.weft.DType.F64;
import static dev.weft.sparse.lu.SymmetricSystems.eigenvalues;
import static dev.weft.sparse.lu.SymmetricSystems.inertia;
import static dev.weft.sparse.lu.SymmetricSystems.saddle;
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
import dev.weft.Scope;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

class SparseLdltTest {
  @OnEveryDevice
  void hasTheInertiaOfDenseEigenvaluesInSinglePrecision(Device device) {
    int n = TestDevices.size(device, 90, 4);
    assertInertiaOrSingular(device, DType.F32, saddle(new Random(1), n, n / 2, 8 * n, false));
  }

  @OnEveryDevice
  void hasTheInertiaOfHermitianMatrices(Device device) {
    int n = TestDevices.size(device, 90, 4);
    assertInertiaOrSingular(device, DType.COMPLEX128, saddle(new Random(1), n, n / 2, 8 * n, true));
    cancel(device, DType.COMPLEX128, TestDevices.size(device, 30, 1));
  }

  /** The second values have nothing in common with the first but the pattern. */
  @OnEveryDevice
  void refactorsRandomKktMatrices(Device device) {
    Random random = new Random(2);
    for (int trial = 0; trial < TestDevices.size(device, 40, 1); trial++) {
      int n = 1 + random.nextInt(trial == 0 ? 12 : 100);
      HostMatrix a = saddle(random, n, random.nextInt(n + 1), random.nextInt(6 * n), false);
      try (var _ = Scope.open()) {
        SparseLdlt<Double> ldlt = factor(device, F64, a);
        assertFactored(ldlt, F64, a, inertia(eigenvalues(a)));
        HostMatrix next =
            Systems.withValues(a, Arrays.stream(a.values()).map(v -> Math.sin(99 * v)).toArray());
        ldlt.refactor(entries(device, F64, next));
        assertFactored(ldlt, F64, next, inertia(eigenvalues(next)));
      }
    }
  }

  @OnEveryDevice
  void givesAnInertiaJustIfTheMatrixIsRegular(Device device) {
    cancel(device, F64, TestDevices.size(device, 120, 2));
  }

  /** Entries of size 1 cancel exactly, so many of these need delayed pivots, or are singular. */
  private static void cancel(Device device, DType<?> type, int trials) {
    Random random = new Random(3);
    for (int trial = 0; trial < trials; trial++) {
      int n = 2 + random.nextInt(trial < 2 ? 12 : 90);
      SymmetricSystems signs = new SymmetricSystems(n);
      for (int k = 0; k < 3 * n; k++) {
        double sign = random.nextBoolean() ? 1 : -1;
        boolean real = !type.isComplex() || random.nextBoolean();
        signs.add(k % n, random.nextInt(n), real ? sign : 0, real ? 0 : sign);
      }
      assertInertiaOrSingular(device, type, signs.build(type.isComplex()));
    }
  }

  private static <T> void assertInertiaOrSingular(Device device, DType<T> type, HostMatrix a) {
    double[] eigenvalues = eigenvalues(a);
    try (var _ = Scope.open()) {
      SparseLdlt<T> ldlt = factor(device, type, a);
      if (Arrays.stream(eigenvalues).allMatch(value -> Math.abs(value) > 1e-11)) {
        assertFactored(ldlt, type, a, inertia(eigenvalues));
      } else {
        assertEquals(Optional.empty(), ldlt.inertia());
        assertEquals(Optional.of(inertia(eigenvalues, 1e-8)), ldlt.inertia(1e-8));
      }
    }
  }

  /** With more constraints than variables, some depend on the others. */
  @OnFastDevices
  void countsTheZeroEigenvaluesOfKktMatrices(Device device) {
    Random random = new Random(5);
    for (int trial = 0; trial < 20; trial++) {
      int n = 1 + random.nextInt(50);
      int size = 2 * n + 1 + random.nextInt(9);
      SymmetricSystems kkt = new SymmetricSystems(size);
      for (int k = 0; k < 4 * size; k++)
        kkt.add(k % size, random.nextInt(n), random.nextInt(-8, 9) / 8.0, 0);
      HostMatrix a = kkt.build(false);
      double[] eigenvalues = eigenvalues(a);
      DType<?> type = trial % 2 == 0 ? F64 : DType.F32;
      try (SparseLdlt<?> ldlt = factor(device, type, a)) {
        assertEquals(Optional.empty(), ldlt.inertia());
        for (double tolerance : new double[] {1e-9, 0.3})
          assertEquals(Optional.of(inertia(eigenvalues, tolerance)), ldlt.inertia(tolerance));
      }
    }
  }

  @OnEveryDevice
  void countsNothingIfAnEigenvalueIsAtTheTolerance(Device device) {
    SparseLdlt<Double> ldlt = factor(device, F64, full(1, 1, 1, 1));
    assertEquals(Optional.of(new Inertia(1, 0, 1)), ldlt.inertia(1));
    assertEquals(Optional.empty(), ldlt.inertia(2));
    assertEquals(Optional.empty(), ldlt.inertia(1e-17));
    assertThrows(IllegalArgumentException.class, () -> ldlt.inertia(0));
    ldlt.refactor(vector(device, 1, 1, 1, Double.NaN));
    assertEquals(Optional.empty(), ldlt.inertia(1));
  }

  @OnEveryDevice
  void pairsStayTogetherInDenseBlocks(Device device) {
    int n = TestDevices.size(device, 201, 37);
    Random random = new Random(4);
    SymmetricSystems hollow = new SymmetricSystems(n);
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < i; j++) hollow.add(i, j, random.nextGaussian(), 0);
    }
    assertInertiaOrSingular(device, F64, hollow.build(false));
  }

  /** A shift of 6 leaves no diagonal, and an even side keeps the matrix regular. */
  @OnEveryDevice
  void countsTheEigenvaluesOfAMeshBelowAShift(Device device) {
    int side = TestDevices.size(device, 16, 2);
    HostMatrix a = HostMatrix.poisson3d(side);
    double[] line =
        IntStream.rangeClosed(1, side)
            .mapToDouble(k -> 2 - 2 * Math.cos(k * Math.PI / (side + 1)))
            .toArray();
    SparseLdlt<Double> ldlt = factor(device, F64, a);
    for (double shift : new double[] {0.7, 5.2, 6}) {
      double[] eigenvalues =
          IntStream.range(0, a.rows())
              .mapToDouble(i -> line[i % side] + line[i / side % side] + line[i / side / side])
              .map(value -> value - shift)
              .toArray();
      HostMatrix next = shifted(a, _ -> -shift);
      ldlt.refactor(entries(device, F64, next));
      assertFactored(ldlt, F64, next, inertia(eigenvalues));
    }
  }

  @OnEveryDevice
  void isRightAtAnyScale(Device device) {
    HostMatrix a = full(0, 1e-10, 1e-140, 1e-10, 4e260, 1e130, 1e-140, 1e130, 0);
    Inertia expected = inertia(eigenvalues(full(0, 1, 1, 1, 4, 1, 1, 1, 0)));
    assertFactored(factor(device, F64, a), F64, a, expected);
  }

  @OnEveryDevice
  void recoversFromSingularValues(Device device) {
    SparseLdlt<Double> ldlt = factor(device, F64, full(0.1, 0.3, 0.3, 0.9));
    assertEquals(LuStatus.SINGULAR, ldlt.status());
    assertEquals(Optional.empty(), ldlt.inertia());
    ldlt.refactor(vector(device, 0, 1, 1, 0));
    assertFactored(ldlt, F64, full(0, 1, 1, 0), new Inertia(1, 1));
    ldlt.refactor(vector(device, 0.1, 0.3, 0.3, 0.9));
    assertEquals(LuStatus.SINGULAR, ldlt.status());
    ldlt.refactor(vector(device, 1, 0, 0, Double.NaN));
    assertEquals(LuStatus.NOT_FINITE, ldlt.status());
    assertEquals(Optional.empty(), ldlt.inertia());
  }

  @OnEveryDevice
  void aBatchGivesFreshPivotsToThoseThatNeedThem(Device device) {
    HostMatrix a = HostMatrix.poisson2d(TestDevices.size(device, 30, 4));
    List<HostMatrix> all =
        List.of(
            shifted(a, _ -> -0.1),
            shifted(a, i -> i % 2 == 0 ? 1e-40 : 1e40),
            shifted(a, i -> i == 0 ? 1 : -4));
    F64Array values = F64Array.zeros(device, all.size(), a.entries());
    for (int k = 0; k < all.size(); k++) values.select(0, k).copyFrom(all.get(k).values());
    DeviceArray<Double> b = rightSides(device, F64, all.size(), a.rows());
    DeviceArray<Double> x = b.copy();
    List<LuResult> results = factor(device, F64, a).solveBatch(values, b, x);
    for (int k = 0; k < 2; k++)
      assertSolves(all.get(k), b.select(0, k), x.select(0, k), results.get(k));
    assertEquals(Factorization.REFACTORED, results.getFirst().factorization());
    assertEquals(LuStatus.SINGULAR, results.getLast().status());
  }

  @OnEveryDevice
  void aGraphKeepsThePivotsThatItWasRecordedWith(Device device) {
    SparseLdlt<Double> ldlt = factor(device, F64, full(4, 1, 1, 4));
    F64Array values = F64Array.zeros(device, 4);
    Graph refactor = device.record(() -> ldlt.refactor(values));
    ldlt.refactor(vector(device, 1, 1e-20, 1e-20, 0));
    assertEquals(Optional.of(new Inertia(1, 1)), ldlt.inertia());
    assertEquals(2, ldlt.freshFactorizations());

    values.copyFrom(new double[] {3, 1, 1, 5});
    refactor.replay();
    F64Array x = vector(device, 5, 11);
    device.record(() -> ldlt.substitute(x, x)).replay();
    assertArrayEquals(new double[] {1, 2}, x.toArray(), 1e-14);
    assertEquals(Optional.of(new Inertia(2, 0)), ldlt.inertia());
  }

  static <T> void assertFactored(SparseLdlt<T> ldlt, DType<T> type, HostMatrix a, Inertia inertia) {
    assertEquals(Optional.of(inertia), ldlt.inertia(), a::toString);
    assertEquals(type.fromDouble(inertia.negative() % 2 == 0 ? 1 : -1), ldlt.determinantSign());
    DeviceArray<T> b = rightSides(ldlt.device(), type, a.rows());
    DeviceArray<T> x = b.copy();
    LuResult result = ldlt.solve(b, x);
    assertSolves(a, b, x, result);
    assertTrue(result.refinementSteps() <= 2, result::toString);
  }

  static <T> SparseLdlt<T> factor(Device device, DType<T> type, HostMatrix a) {
    return SparseLdlt.factor(CsrMatrix.of(device, type, a), LuOptions.defaults());
  }
}
