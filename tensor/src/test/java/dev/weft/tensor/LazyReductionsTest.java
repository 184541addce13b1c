package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.Graph;
import dev.weft.Internals;
import dev.weft.Scope;
import dev.weft.Tape;
import dev.weft.internal.backend.cpu.CpuBackend;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class LazyReductionsTest {
  /** As a user writes it, with something done to each total. */
  private static Tensor normalized(Tensor x, int axis, UnaryOperator<Tensor> total) {
    Tensor centred = x.subtract(total.apply(x.mean(axis)).expandDims(axis));
    Tensor variance = total.apply(centred.multiply(centred).mean(axis));
    return centred.divide(variance.add(0.25).sqrt().expandDims(axis));
  }

  private static double[] normalized(double[] x, int length, int inner) {
    double[] result = new double[x.length];
    for (int line = 0; line < x.length / length; line++) {
      int start = line / inner * length * inner + line % inner;
      double mean = 0;
      double variance = 0;
      for (int k = 0; k < length; k++) mean += x[start + k * inner] / length;
      for (int k = 0; k < length; k++)
        variance += Math.pow(x[start + k * inner] - mean, 2) / length;
      for (int k = 0; k < length; k++)
        result[start + k * inner] = (x[start + k * inner] - mean) / Math.sqrt(variance + 0.25);
    }
    return result;
  }

  private static long launches(Device device, Runnable work) {
    try (Graph graph = device.record(work)) {
      return graph.toDot().lines().filter(line -> line.contains("Kernel")).count();
    }
  }

  @OnEveryDevice
  void fusedLinesOfAnyLengthAreRightAndKeepTheirBits(Device device) {
    List<int[]> shapes = new ArrayList<>(List.of(new int[] {5, 3, 1}, new int[] {3, 130, 1}));
    shapes.addAll(List.of(new int[] {2, 37, 3}, new int[] {1, 300, 33}, new int[] {1, 8200, 1}));
    if (device.capabilities().multiprocessors() > 16) {
      shapes.addAll(List.of(new int[] {300, 128_256, 1}, new int[] {3, 1_100_003, 1}));
      shapes.addAll(List.of(new int[] {2, 4099, 1030}, new int[] {1, 300_001, 5}));
      Random random = new Random(5);
      for (int i = 0; i < 16; i++) {
        int inner = i % 2 == 0 ? 1 : 1 + random.nextInt(70);
        shapes.add(new int[] {1 + random.nextInt(9), 2 + random.nextInt(2 << i), inner});
      }
    } else if (TestDevices.isFast(device)) shapes.add(new int[] {3, 40_001, 1});
    for (int[] shape : shapes) {
      try (var _ = Scope.open()) {
        Tensor x =
            RandomTensors.of(device, 1).uniform(F32, shape[0], shape[1], shape[2]).add(1).eval();
        double[] fused = normalized(x, 1, total -> total).toDoubleArray();
        String what = Arrays.toString(shape);
        assertArrayEquals(normalized(x.toDoubleArray(), shape[1], shape[2]), fused, 2e-6, what);
        Tensor sums = x.sum(1).expandDims(1);
        assertArrayEquals(
            x.divide(sums).toFloatArray(),
            x.divide(x.sum(1).eval().expandDims(1)).toFloatArray(),
            what);
      }
    }
  }

  @OnEveryDevice
  void aNormOrASoftmaxIsOneKernelWithNoMemoryOfItsOwn(Device device) {
    Tensor x = Host.signed(1, 6, 72).on(device, BF16);
    Tensor weight = Host.signed(2, 72).on(device, BF16);
    List<UnaryOperator<Tensor>> forms =
        List.of(
            v -> normalized(v, -1, total -> total).multiply(weight),
            v -> normalized(v, 0, total -> total),
            v -> Normalization.layerNorm(v, weight, weight, 1e-5),
            v -> Statistics.variance(v, -1),
            v -> Reductions.softmax(v, -1),
            v -> {
              Tensor powers = v.subtract(v.max(-1).expandDims(-1)).exp();
              return powers.divide(powers.sum(-1).expandDims(-1));
            });
    for (UnaryOperator<Tensor> form : forms) {
      Runnable work =
          () -> {
            Tensor result;
            try (var _ = Scope.open()) {
              result = form.apply(x).keep();
            }
            result.eval();
          };
      assertEquals(1, launches(device, work));
      long before = device.memory().allocations();
      work.run();
      assertEquals(1, device.memory().allocations() - before);
    }
  }

  @OnEveryDevice
  void aTotalThatIsStillOpenIsStoredOnTheWay(Device device) {
    Tensor x = Tensors.range(device, 128).reshape(2, 64).cast(F64).eval();
    Tensor sums = x.sum(-1);
    assertFalse(sums.isEvaluated());
    x.divide(sums.expandDims(-1)).eval();
    assertTrue(sums.isEvaluated());
    Host.vector(2016, 6112).assertIs(sums);
    assertEquals(1, launches(device, () -> Tensor.evalAll(x.min(0), x.max(0), x.sum(0))));
  }

  @OnEveryDevice
  void aTransposedExpressionIsReducedAlongItsMemory(Device device) {
    Host host = Host.signed(4, 3, 2, 1030);
    Tensor x = host.on(device, F64).transpose(2, 0, 1);
    Tensor factors = Tensors.range(device, 1, 4, 1).expandDims(1);
    Host.of(
            Host.shape(3, 2),
            p -> {
              double sum = 0;
              for (int k = 0; k < 1030; k++) sum += host.at(p[0], p[1], k) * (p[0] + 1);
              return sum;
            })
        .assertNear(x.multiply(factors).sum(0), 1e-12, "");
  }

  @OnEveryDevice
  void totalsOfOtherLinesComeFirst(Device device) {
    Host host = Host.signed(3, 7, 7);
    Tensor x = host.on(device, F64);
    double[] rows = x.sum(1).toDoubleArray();
    double[] columns = x.max(0).toDoubleArray();
    // The last has the shape of a row's total, but is repeated along the other axis.
    Tensor y = x.subtract(x.sum(1).expandDims(1)).multiply(x.max(0)).add(x.sum(1));
    Host.of(
            host.shape,
            p -> (host.at(p) - rows[(int) p[0]]) * columns[(int) p[1]] + rows[(int) p[1]])
        .assertNear(y, 1e-14, "");
  }

  @OnEveryDevice
  void aReductionHasTheValueOfItsCall(Device device) {
    F32Array factor = F32Array.of(device, new float[] {2});
    Tensor x = Tensors.ones(device, F32, 64).eval();
    Tensor mapped = x.map(v -> v * factor.get(0)).mean();
    Tensor mean = x.mean();
    factor.set(0, 3);
    long before = device.memory().usedBytes();
    x.set(5);
    assertEquals(2, mapped.doubleValue());
    assertEquals(1, mean.doubleValue());
    assertTrue(device.memory().usedBytes() - before <= 512);
  }

  @OnEveryDevice
  void memoryThatOthersOwnIsReadAtTheCall(Device device) {
    F32Array owner = F32Array.of(device, new float[] {1, 2, 3, 4});
    Tensor x = Tensor.of(F32Array.wrap(device, owner.address(), 2, 2));
    Tensor mean = x.mean();
    Tensor square = x.matmul(x);
    device.synchronize();
    owner.fill(0f);
    device.synchronize();
    assertEquals(2.5, mean.doubleValue());
    Host.vector(7, 10, 15, 22).assertIs(square.flatten());
  }

  @Test
  void aKeptTotalDoesNotKeepItsOperand() {
    Device device = Internals.without("", CpuBackend::new);
    List<Tensor> losses = new ArrayList<>();
    for (int step = 0; step < 3; step++) {
      try (var _ = Scope.open()) {
        Tensor large = Tensors.full(device, F32, step, 1 << 16).eval();
        losses.add(large.multiply(large).mean().sqrt().keep());
      }
      assertTrue(device.memory().usedBytes() < 1 << 12);
    }
    assertEquals(List.of(0.0, 1.0, 2.0), losses.stream().map(Tensor::doubleValue).toList());
  }

  @Test
  void aLoopThatUpdatesAndReducesNeedsFewKernels() {
    Device device = Internals.without("", CpuBackend::new);
    Tensor step = Tensors.ones(device, F32, 100).eval();
    Runnable loop =
        () -> {
          Tensor x = step;
          for (int i = 2; i < 100; i++) {
            x = x.add(step);
            assertEquals(i, x.abs().max().doubleValue());
          }
        };
    long kernels = Internals.compilations(device, loop);
    assertTrue(kernels <= 8, kernels + " kernels");
  }

  @OnEveryDevice
  void gradientsThatAreTheSameTensorStayApart(Device device) {
    Tensor a = Tensor.of(device, new float[] {1, 2});
    Tensor b = Tensor.of(device, new float[] {3, 4});
    Tensor weights = Tensor.of(device, new float[] {5, 6});
    try (Tape tape = Tape.open(device)) {
      Gradients.watch(tape, a, b);
      // A kernel's share of the gradient is added to the memory that the first share gave.
      Tensor squares = a.map(v -> v * v);
      Gradients.backward(tape, a.add(b).multiply(weights).add(squares));
      Host.vector(7, 10).assertIs(Gradients.of(tape, a));
      Host.vector(5, 6).assertIs(Gradients.of(tape, b));
      Host.vector(5, 6).assertIs(weights);
    }
  }

  @Test
  void onlyAFewReductionsWait() {
    Device device = Device.of("cpu");
    Tensor halves = Tensor.of(device, new double[] {0.5, 0.5, 0.5, 0.5}, 2, 2);
    Tensor first = halves.multiply(Tensor.of(device, new double[] {1, 3})).sum(-1);
    Tensor v = first;
    for (int i = 0; i < 5000; i++) v = halves.multiply(v).sum(-1);
    assertTrue(first.isEvaluated());
    Host.vector(2, 2).assertIs(v);
  }

  @OnEveryDevice
  void aReplayFillsATotalThatLaterWorkRead(Device device) {
    Tensor x = Tensor.of(device, new float[] {1, 3});
    Tensor[] results = new Tensor[2];
    Graph graph =
        device.record(
            () -> {
              results[0] = x.sum().keep();
              results[1] = x.divide(results[0]).keep();
            });
    x.set(Tensor.of(device, new float[] {2, 6}));
    graph.replay();
    assertEquals(8, results[0].doubleValue());
    Host.vector(0.25, 0.75).assertIs(results[1]);
  }

  @OnEveryDevice
  void aNormsBackwardPassFusesToo(Device device) {
    Tensor x = Host.signed(1, 6, 72).on(device, F32);
    Tensor weight = Host.signed(2, 6, 72).on(device, F32);
    long kernels =
        launches(
            device,
            () -> {
              try (var _ = Scope.open();
                  Tape tape = Tape.open(device)) {
                Gradients.watch(tape, x);
                Gradients.backward(tape, normalized(x, -1, total -> total).multiply(weight));
              }
            });
    assertEquals(1, kernels);
  }
}
