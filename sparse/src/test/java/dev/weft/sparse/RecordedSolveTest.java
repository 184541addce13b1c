package dev.weft.sparse;

import static dev.weft.sparse.Fixtures.dense;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Graph;
import dev.weft.I32Array;
import dev.weft.testing.OnEveryDevice;

class RecordedSolveTest {
  private static final HostMatrix SMALL = dense(3, 3, 4, 1, 0, 1, 3, 1, 0, 1, 2);
  private static final SolveOptions DEFAULTS = SolveOptions.defaults();

  @OnEveryDevice
  void aGraphUpdatesSolvesAndActsOnTheStatus(Device device) {
    for (boolean resident : new boolean[] {false, true}) {
      CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, SMALL);
      Solver<Double> solver = Solver.of(KrylovMethod.CG, a, DEFAULTS.withResident(resident));
      DeviceArray<Double> values = a.values();
      F64Array b = F64Array.of(device, new double[] {12, 20, 16});
      F64Array x = F64Array.zeros(device, 3);
      I32Array failed = I32Array.zeros(device, 1);
      I32Array failures = I32Array.zeros(device, 1);
      Graph graph =
          device.record(
              () -> {
                device.forEach(values.length(), i -> values.store(i, 2 * values.load(i)));
                solver.update();
                solver.enqueue(b, x);
                solver.storeFailed(failed);
                device.when(failed, () -> device.forEach(1, _ -> failures.atomicAdd(0, 1)));
              });
      assertThrows(IllegalStateException.class, solver::result);

      graph.replay();
      assertEquals(3, solver.result().iterations());
      assertArrayEquals(new double[] {1, 2, 3}, x.toArray(), 1e-12);
      graph.replay();
      assertArrayEquals(new double[] {0.5, 1, 1.5}, x.toArray(), 1e-12);
      assertEquals(0, failures.get(0));

      b.set(0, Double.NaN);
      graph.replay();
      assertEquals(SolveStatus.NOT_FINITE, solver.result().status());
      assertEquals(1, failures.get(0));
    }
  }

  @OnEveryDevice
  void anOperatorIsCalledAfreshForEachSolve(Device device) {
    double[] factor = {2};
    LinearOperator<Double> a =
        LinearOperator.of(
            device,
            DType.F64,
            1,
            (x, y) -> {
              double now = factor[0];
              device.forEach(1, i -> y.store(i, now * x.load(i)));
            });
    Solver<Double> solver = Solver.of(KrylovMethod.CG, a, DEFAULTS);
    F64Array b = F64Array.of(device, new double[] {8});
    F64Array x = F64Array.zeros(device, 1);
    solver.solve(b, x);
    assertEquals(4, x.get(0));
    factor[0] = 4;
    solver.solve(b, x);
    assertEquals(2, x.get(0));
  }

  @OnEveryDevice
  void anOperatorMayWaitOnlyWithoutRecording(Device device) {
    LinearOperator<Double> onTheHost =
        LinearOperator.of(device, DType.F64, 1, (x, y) -> y.store(0, 2 * x.load(0)));
    F64Array b = F64Array.of(device, new double[] {8});
    F64Array x = F64Array.zeros(device, 1);
    Solver<Double> recording = Solver.of(KrylovMethod.CG, onTheHost, DEFAULTS);
    assertThrows(IllegalStateException.class, () -> recording.solve(b, x));
    assertThrows(IllegalStateException.class, () -> device.record(() -> recording.solve(b, x)));
    Solver.of(KrylovMethod.CG, onTheHost, DEFAULTS.withRecording(false)).solve(b, x);
    assertEquals(4, x.get(0));
  }
}
