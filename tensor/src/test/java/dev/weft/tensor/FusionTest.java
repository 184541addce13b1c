package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.Graph;
import dev.weft.Internals;
import dev.weft.Scope;
import dev.weft.internal.backend.cpu.CpuBackend;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FusionTest {
  private static final Device CPU = Device.of("cpu");

  @OnEveryDevice
  void anExpressionIsOneKernelForEverySizeAndScalar(Device device) {
    assertEquals(1, Internals.compilations(device, () -> evaluateForRows(device, 7, 61, 1031)));
    // A CPU has a second kernel for all rows that would leave its vectors empty.
    long more = Internals.compilations(device, () -> evaluateForRows(device, 2, 3, 5));
    assertEquals(device.capabilities().hardwareLanes() ? 0 : 1, more);
  }

  private static void evaluateForRows(Device device, int... lengths) {
    for (int n : lengths) {
      Host host = Host.signed(n, 3, n);
      Tensor x = host.on(device, F32);
      Tensor row = x.get(1);
      Tensor result = x.multiply(n).subtract(row).map(v -> v * v).cast(F64);
      long before = device.memory().allocations();
      result.eval();
      assertEquals(1, device.memory().allocations() - before);
      Host.of(host.shape, p -> Math.pow(host.at(p) * n - host.at(1, p[1]), 2))
          .assertNear(result, 1e-6, "");
    }
  }

  @OnEveryDevice
  void severalResultsShareAKernel(Device device) {
    Tensor shared = Tensor.of(device, new short[] {1, 2, 3, 4, 5}).multiply(3);
    Tensor a = shared.add(1);
    Tensor b = Elementwise.combine(shared, a, DType.I32, DType.F64, (p, q) -> p * q / 2.0);
    assertEquals(1, Internals.compilations(device, () -> Tensor.evalAll(a, b, a)));
    assertFalse(shared.isEvaluated());
    Host.vector(4, 7, 10, 13, 16).assertIs(a);
    Host.vector(6, 21, 45, 78, 120).assertIs(b);
  }

  @OnEveryDevice
  void aFunctionsResultIsRoundedAsIfItWereStored(Device device) {
    Tensor generated = Tensors.generate(device, DType.F16, _ -> 0.1f, 1);
    Tensor mapped = Elementwise.map(generated, DType.F32, DType.F16, _ -> 0.1f);
    float stored = Float.float16ToFloat(Float.floatToFloat16(0.1f));
    assertEquals(2.0 * stored, generated.cast(F64).add(mapped).doubleValue());
  }

  @OnFastDevices
  void aReductionOfALazyTensorTakesNoMemoryForIt(Device device) {
    Tensor ones = Tensors.ones(device, F32, 100_000_000);
    long before = device.memory().reservedBytes();
    assertEquals(1e8, ones.sum().doubleValue());
    assertFalse(ones.isEvaluated());
    assertTrue(device.memory().reservedBytes() - before < 1 << 24);
  }

  @OnFastDevices
  void aLongChainWithoutAScopeHasBoundedMemory(Device device) throws Exception {
    Callable<double[]> chain =
        () -> {
          Tensor x = Tensors.zeros(device, F32, 1024).eval();
          long before = device.memory().usedBytes();
          for (int i = 0; i < 10_000; i++) x = x.add(1);
          double last = x.get(1023).doubleValue();
          for (int i = 0; i < 100 && device.memory().usedBytes() - before > 5 * 4096; i++) {
            System.gc();
            Thread.sleep(10);
          }
          return new double[] {
            last, (double) (device.memory().usedBytes() - before), (double) x.size()
          };
        };
    try (ExecutorService unscoped = Executors.newSingleThreadExecutor()) {
      double[][] found = new double[1][];
      long kernels = Internals.compilations(device, () -> found[0] = await(unscoped.submit(chain)));
      assertEquals(10_000, found[0][0]);
      assertTrue(found[0][1] <= 5 * 4096, found[0][1] + " bytes are held");
      assertTrue(kernels <= 4, kernels + " kernels");
    }
  }

  @OnEveryDevice
  void sharedPartsAreComputedOnce(Device device) {
    Tensor x = Tensor.of(device, new long[] {1, 3});
    Tensor doubled = x;
    for (int i = 0; i < 60; i++) doubled = doubled.add(doubled);
    long before = device.memory().allocations();
    assertArrayEquals(new long[] {1L << 60, 3L << 60}, doubled.toLongArray());
    assertEquals(1, device.memory().allocations() - before);

    // Each step reads the last at two places, which no single kernel could hold.
    Tensor pascal = Tensors.range(device, 41).equalTo(20).cast(I64);
    for (int i = 0; i < 40; i++) pascal = pascal.get(Index.from(1)).add(pascal.get(Index.to(-1)));
    assertEquals(137_846_528_820L, pascal.longValue());
  }

  @OnEveryDevice
  void aResultKeepsTheValueThatItsOperandsHad(Device device) {
    F32Array array = F32Array.of(device, new float[] {1, 2, 3, 4});
    Tensor x = Tensor.of(array);
    Tensor first = x.get(0);
    array.set(0, 9);
    Tensor whole = x.negate();
    device.forEach(4, i -> array.set(i, array.get(i) * 10));
    Tensor copy = x.copy();
    x.set(x, Index.all().step(-1));
    assertArrayEquals(new float[] {40, 30, 20, 90}, array.toArray());
    x.set(Tensor.of(array), Index.all().step(-1));
    array.close();

    assertEquals(1, first.doubleValue());
    Host.vector(-9, -2, -3, -4).assertIs(whole);
    Host.vector(90, 20, 30, 40).assertIs(copy);
    Host.vector(90, 20, 30, 40).assertIs(x);
  }

  @OnEveryDevice
  void aTensorLendsItsMemoryToKernels(Device device) {
    Tensor x = Tensors.range(device, 6).reshape(2, 3);
    Tensor earlier = x.negate();
    DeviceArray<Long> array = x.array(DType.I64);
    array.store(1, 2, 50L);
    assertArrayEquals(new long[] {0, 1, 2, 3, 4, 50}, x.toLongArray());
    assertArrayEquals(new long[] {0, -1, -2, -3, -4, -5}, earlier.toLongArray());
    assertArrayEquals(
        new long[] {0, 3, 1, 4, 2, 50}, Tensor.of(array.transpose()).copyTo(CPU).toLongArray());
    x.close();
    assertTrue(array.isClosed());
  }

  @Test
  void aScopeFreesAllThatAKeptTensorDoesNotNeed() {
    Device device = Internals.without("", CpuBackend::new);
    Tensor outer = Tensors.range(device, 1000);
    Tensor kept;
    Tensor dropped;
    try (var _ = Scope.open()) {
      dropped = outer.eval().negate().eval();
      kept = dropped.negate().keep();
      assertEquals(499_500, kept.sum().longValue());
    }
    Host.throwsWith(IllegalStateException.class, dropped::sum, "closed", "keep()");
    assertEquals("i64[1000] (closed)", dropped.toString());
    assertArrayEquals(outer.toLongArray(), kept.toLongArray());
    outer.close();
    kept.close();
    assertEquals(0, device.memory().usedBytes());
  }

  @OnEveryDevice
  void threadsShareLazyTensors(Device device) {
    Tensor shared = Tensors.range(device, 100).eval().add(1);
    try (ExecutorService pool = Executors.newFixedThreadPool(16)) {
      List<Future<Long>> sums = new ArrayList<>();
      for (int task = 0; task < 64; task++) {
        int factor = task;
        sums.add(
            pool.submit(
                () -> {
                  try (var _ = Scope.open()) {
                    Tensor own = shared.multiply(factor);
                    if (factor == 32) shared.eval();
                    return LongStream.of(own.toLongArray()).sum();
                  }
                }));
      }
      for (int task = 0; task < 64; task++) assertEquals(5050L * task, await(sums.get(task)));
    }
  }

  @OnEveryDevice
  void aGraphReplaysTensorWorkOnNewInputs(Device device, @TempDir Path folder) throws IOException {
    Tensor x = Tensor.of(device, new float[] {1, 0, 0, 1}, 2, 2);
    Tensor frozen = x.multiply(2);
    Tensor[] result = new Tensor[1];
    Graph graph =
        device.record(
            () -> {
              Tensor spectrum = Fft.forwardReal(x.matmul(frozen));
              result[0] = Elementwise.real(spectrum).eval().keep();
            });
    graph.replay();
    Host.vector(2, 2, 2, -2).assertIs(result[0].flatten());
    Tensor earlier = result[0].flatten();
    x.array().copyFrom(MemorySegment.ofArray(new float[] {1, 2, 3, 5}));
    graph.replay();
    Host.vector(6, -2, 16, -4).assertIs(result[0].flatten());
    Host.vector(2, 2, 2, -2).assertIs(earlier);

    Path file = folder.resolve("tensors.weft");
    graph.save(file, Map.of("x", x.array()), Map.of("y", result[0].array()));
    Graph loaded = Graph.load(device, file);
    loaded.input("x", DType.F32).copyFrom(MemorySegment.ofArray(new float[] {4, 1, 0, 2}));
    loaded.replay();
    Host.vector(10, 6, 4, -4).assertIs(Tensor.of(loaded.output("y", DType.F32)).flatten());
  }

  private static <T> T await(Future<T> future) {
    try {
      return future.get();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}
