package dev.weft.sparse;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Complex128;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.GradientCheck;
import dev.weft.Graph;
import dev.weft.Scope;
import dev.weft.Tape;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.function.Supplier;

class TapeRulesTest {
  private static final SolveOptions TIGHT = SolveOptions.defaults().withTolerance(1e-13);
  private static final HostMatrix UNSYMMETRIC = Fixtures.dense(3, 3, 4, 1, 0, -2, 5, 1, 3, 0, 6);

  @OnEveryDevice
  void productsPassTheCheck(Device device) {
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, UNSYMMETRIC);
    BlockCsrMatrix<Double> blocks = BlockCsrMatrix.of(a);
    F64Array x = vector(device, 1, -2, 3);
    check(
        () -> {
          F64Array y = F64Array.zeros(device, 3);
          a.multiply(x, y);
          blocks.multiply(2.0, x, 3.0, y);
          return y;
        },
        x,
        a.values(),
        blocks.values());
  }

  @OnFastDevices
  void aSolvePassesTheCheckForBAndTheValues(Device device) {
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, UNSYMMETRIC);
    F64Array b = vector(device, 1, -2, 3);
    check(() -> solve(Solver.of(KrylovMethod.BICGSTAB, a, TIGHT), b), b, a.values());
  }

  @OnFastDevices
  void aComplexSolveTakesTheConjugateTranspose(Device device) {
    HostMatrix host =
        HostMatrix.ofComplexTriplets(
            2,
            2,
            new int[] {0, 0, 1},
            new int[] {0, 1, 1},
            new double[] {3, 1, 2},
            new double[] {1, -2, 4});
    CsrMatrix<Complex128> a = CsrMatrix.of(device, DType.COMPLEX128, host);
    Solver<Complex128> solver = Solver.of(KrylovMethod.BICGSTAB, a, TIGHT);
    F64Array b = vector(device, 1, 2, 3, -1);
    check(
        () -> solve(solver, b.reinterpret(DType.COMPLEX128)).reinterpret(DType.F64),
        b,
        a.values().reinterpret(DType.F64));
  }

  @OnFastDevices
  void anOperatorWithoutAMatrixNeedsToBeItsOwnAdjoint(Device device) {
    F64Array diagonal = vector(device, 2, 3, 5);
    F64Array b = vector(device, 1, -2, 3);
    LinearOperator<Double> a =
        LinearOperator.of(
            device,
            DType.F64,
            3,
            (x, y) -> device.forEach(3, i -> y.store(i, diagonal.get(i) * x.load(i))));
    Solver<Double> solver = Solver.of(KrylovMethod.CG, a, TIGHT);
    check(() -> solve(solver, b), b, diagonal);
    Solver<Double> general = Solver.of(KrylovMethod.BICGSTAB, a, TIGHT);
    try (Tape tape = Tape.open(device)) {
      tape.watch(diagonal);
      assertThrows(IllegalStateException.class, () -> solve(general, b));
    }
  }

  @OnFastDevices
  void aRecordedSolveUsesTheValuesOfEachReplay(Device device) {
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, Fixtures.dense(2, 2, 1, 3, 0, 4));
    Solver<Double> solver = Solver.of(KrylovMethod.BICGSTAB, a, TIGHT);
    F64Array b = vector(device, 1, 1);
    F64Array slopes = F64Array.zeros(device, 2);
    Graph step =
        device.record(
            () -> {
              try (var _ = Scope.open();
                  Tape tape = Tape.open(device)) {
                tape.watch(b);
                tape.backward(solve(solver, b));
                slopes.copyFrom(tape.gradient(b));
              }
            });
    step.replay();
    assertArrayEquals(new double[] {1, -0.5}, slopes.toArray(), 1e-12);
    a.values().store(1, -3.0);
    step.replay();
    assertArrayEquals(new double[] {1, 1}, slopes.toArray(), 1e-12);
  }

  @OnFastDevices
  void aGradientThatDoesNotConvergeThrows(Device device) {
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, UNSYMMETRIC);
    Solver<Double> solver = Solver.of(KrylovMethod.BICGSTAB, a, TIGHT.withMaxIterations(1));
    F64Array b = vector(device, 1, -2, 3);
    try (Tape tape = Tape.open(device)) {
      tape.watch(b);
      DeviceArray<Double> x = solve(solver, b);
      assertThrows(
          ArithmeticException.class,
          () -> {
            tape.backward(x);
            device.synchronize();
          });
    }
  }

  private static <T> DeviceArray<T> solve(Solver<T> solver, DeviceArray<T> b) {
    DeviceArray<T> x = DeviceArray.zeros(b.device(), b.type(), b.length());
    solver.enqueue(b, x);
    return x;
  }

  private static F64Array vector(Device device, double... values) {
    return F64Array.of(device, values);
  }

  private static void check(Supplier<DeviceArray<?>> function, DeviceArray<?>... inputs) {
    GradientCheck check = GradientCheck.of(function, inputs);
    assertTrue(check.passed(), check::toString);
  }
}
