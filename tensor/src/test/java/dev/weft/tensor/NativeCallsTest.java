package dev.weft.tensor;

import static dev.weft.tensor.LinearAlgebra.adjoint;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The libraries at sizes where they use their own threads, from threads that have little stack. */
class NativeCallsTest {
  private static final int ORDER = 200;
  private static final Executor SMALL_STACK =
      work -> Thread.ofPlatform().stackSize(256 << 10).start(work);

  @OnFastDevices
  void everyRoutineRunsOnASmallStack(Device device) {
    for (ScalarType type : List.of(F32, F64, ScalarType.COMPLEX64, ScalarType.COMPLEX128))
      CompletableFuture.runAsync(() -> checkAll(device, type), SMALL_STACK).join();
  }

  @OnFastDevices
  void everyRoutineRunsOnAVirtualThread(Device device) {
    CompletableFuture.runAsync(() -> checkAll(device, F64), Thread::startVirtualThread).join();
  }

  private static void checkAll(Device device, ScalarType type) {
    try (var _ = Scope.open()) {
      Tensor one = Tensors.identity(device, type, ORDER, ORDER).eval();
      Tensor noise = RandomTensors.of(device, 1).uniform(type, ORDER, ORDER).subtract(0.5);
      Tensor a = noise.divide(ORDER).add(one).eval();
      Tensor square = a.matmul(adjoint(a));
      assertNear(one, a.matmul(LinearAlgebra.inverse(a)));
      Qr qr = LinearAlgebra.qr(a);
      assertNear(a, qr.q().matmul(qr.r()));
      Tensor lower = LinearAlgebra.cholesky(square);
      assertNear(square, lower.matmul(adjoint(lower)));
      Svd svd = LinearAlgebra.svd(a);
      assertNear(a, svd.u().multiply(svd.s()).matmul(svd.vh()));
      Eigen eigen = LinearAlgebra.symmetricEigen(square);
      assertNear(square.matmul(eigen.vectors()), eigen.vectors().multiply(eigen.values()));
      assertNear(a, Fft.inverse(Fft.forward(a, 0, 1), 0, 1));
    }
  }

  private static void assertNear(Tensor expected, Tensor found) {
    double error = expected.subtract(found).abs().max().doubleValue();
    assertTrue(error < 20 * ORDER * Host.epsilon(found.type()), found.type() + ": " + error);
  }

  @Test
  @Tag("concurrent")
  void moreCallersThanOpenBlasHasBuffersAllGetTheirAnswers() throws Exception {
    int callers = 200;
    Device cpu = Device.of("cpu");
    Tensor a = Tensors.identity(cpu, F64, 150, 150).multiply(2).eval();
    CyclicBarrier start = new CyclicBarrier(callers);
    List<FutureTask<Double>> sums =
        Stream.generate(
                () ->
                    new FutureTask<>(
                        () -> {
                          start.await();
                          return LinearAlgebra.solve(a, a.matmul(a)).sum().doubleValue();
                        }))
            .limit(callers)
            .toList();
    sums.forEach(SMALL_STACK::execute);
    for (FutureTask<Double> sum : sums) assertEquals(300, sum.get());
  }

  @Test
  void sizesThatLapackCannotCountAreRefusedBeforeTheyTakeMemory() {
    Device cpu = Device.of("cpu");
    Host.refuses(() -> LinearAlgebra.svd(Tensors.ones(cpu, F32, 1 << 21, 1 << 10)), "2^30");
    Host.refuses(() -> LinearAlgebra.completeSvd(Tensors.ones(cpu, F32, 2, 50_000)), "2^30");
    Host.refuses(
        () -> LinearAlgebra.symmetricEigen(Tensors.ones(cpu, F32, 32_767, 32_767)), "32766");
  }

  @OnEveryDevice
  void factorsThatOverflowAreRefused(Device device) {
    Tensor a = Tensor.of(device, new float[] {3e38f, 3e38f, -3e38f, 3e38f}, 2, 2);
    Host.throwsWith(ArithmeticException.class, () -> LinearAlgebra.lu(a).upper(), "overflowed");
    assertArrayEquals(new float[] {1, 0, 0, 1}, LinearAlgebra.solve(a, a).toFloatArray(), 1e-6f);
  }
}
