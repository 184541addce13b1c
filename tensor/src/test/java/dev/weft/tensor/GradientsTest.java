package dev.weft.tensor;

import static dev.weft.tensor.GradientRulesTest.check;
import static dev.weft.tensor.GradientRulesTest.sample;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Graph;
import dev.weft.Optimizer;
import dev.weft.OptimizerOptions;
import dev.weft.Scope;
import dev.weft.Tape;
import dev.weft.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GradientsTest {
  private static final Device CPU = Device.of("cpu");

  static double[] gradient(Tensor x, UnaryOperator<Tensor> function) {
    try (var _ = Scope.open();
        Tape tape = Tape.open(x.device())) {
      Gradients.watch(tape, x);
      Gradients.backward(tape, function.apply(x));
      return Gradients.of(tape, x).toDoubleArray();
    }
  }

  private static Tensor vector(Device device, double... values) {
    return Tensor.of(device, values);
  }

  @OnEveryDevice
  void theTimeOfEvaluationMakesNoDifference(Device device) {
    for (boolean evaluated : new boolean[] {false, true}) {
      Tensor x = vector(device, 1, 2, 3);
      Tensor earlier = x.multiply(x);
      Tensor factor = vector(device, 2, 2, 2);
      double[] slopes =
          gradient(
              x,
              _ -> {
                Tensor product = x.multiply(factor);
                if (evaluated) Tensor.evalAll(earlier, product);
                factor.set(100);
                factor.close();
                return product.multiply(earlier);
              });
      assertArrayEquals(new double[] {2, 8, 18}, slopes);
    }
  }

  @OnEveryDevice
  void gradientsPassThroughKernelsThatOverwriteTheirArrays(Device device) {
    Tensor x = sample(device, 1, 3);
    check(
        () -> {
          Tensor y = x.multiply(x);
          Tensor first = y.multiply(x);
          F64Array memory = (F64Array) y.array();
          Tensor second = y.multiply(y);
          device.forEach(2, i -> memory.set(i, 3 * memory.get(i)));
          return first.add(second).add(y.multiply(y));
        },
        x);
  }

  @OnEveryDevice
  void aRuleCanHaveSeveralOutputs(Device device) {
    Tensor x = sample(device, 2, 3);
    check(
        () -> {
          Tensor sine = Gradients.ignoring(device, () -> Elementwise.sin(x).eval());
          Tensor cosine = Gradients.ignoring(device, () -> Elementwise.cos(x));
          Gradients.addRule(sine, rule -> rule.propagate(x, rule.save(cosine)::multiply));
          Gradients.addRule(
              cosine,
              rule -> {
                Tensor saved = rule.save(sine);
                rule.propagate(x, g -> g.multiply(saved).negate());
              });
          return sine.divide(cosine);
        },
        x);
  }

  @Test
  void conventions() {
    Tensor x = vector(CPU, 0, 4, 4);
    assertArrayEquals(new double[] {0, 0.5, 0.5}, gradient(x, Tensor::max));
    assertArrayEquals(new double[] {0, 1, 1}, gradient(x, Tensor::abs));
    assertArrayEquals(new double[] {0, 1, 1}, gradient(x, v -> v.maximum(4)));
    assertArrayEquals(new double[] {0, 0, 0}, gradient(x, Elementwise::floor));
    assertArrayEquals(new double[] {0, 0, 0}, gradient(x, v -> v.pow(0)));
    assertArrayEquals(new double[] {0, 4, 4}, gradient(x, v -> v.multiply(Gradients.detach(v))));
    assertArrayEquals(new double[] {0, 0.25, 0}, gradient(x, v -> v.sqrt().get(1)));
    assertArrayEquals(new double[] {0, 8, 8}, gradient(x.cast(F16), v -> v.multiply(v).sum()));
  }

  @OnEveryDevice
  void operationsWithoutARuleRefuseOnlyWhenAGradientReachesThem(Device device) {
    Tensor x = vector(device, 2, 1, 1, 3).reshape(2, 2);
    Tensor keys = Tensor.of(device, new int[] {0, 1});
    Map<String, UnaryOperator<Tensor>> operations =
        Map.of(
            "complex", v -> Elementwise.sin(v.cast(COMPLEX128)).abs(),
            "running max", v -> Scans.inclusive(v, Reduction.MAX, 0),
            "by key", v -> Scans.byKey(keys, v, Reduction.SUM),
            "factorization", LinearAlgebra::determinant,
            "write",
                v -> {
                  v.copy().set(0);
                  return v;
                });
    operations.forEach(
        (name, operation) -> {
          var error = assertThrows(IllegalStateException.class, () -> gradient(x, operation), name);
          assertTrue(String.valueOf(error.getMessage()).contains(name), error::toString);
          if (!name.equals("write"))
            assertArrayEquals(
                new double[] {1, 1, 1, 1},
                gradient(x, v -> operation.apply(v).size() > 0 ? v : v.negate()));
        });
  }

  @Test
  void misuseIsRefused() {
    Tensor x = vector(CPU, 1, 2);
    Tensor labels = Tensor.of(CPU, new int[] {-1});
    assertThrows(IllegalArgumentException.class, () -> gradient(labels, v -> v));
    assertThrows(IllegalArgumentException.class, () -> gradient(x, Gradients::detach));
    assertThrows(
        IllegalArgumentException.class,
        () ->
            gradient(
                x,
                v -> {
                  Tensor y = Gradients.detach(v);
                  Gradients.addRule(y, rule -> rule.propagate(v, g -> g.get(0)));
                  return y;
                }));
    assertThrows(IllegalArgumentException.class, () -> Losses.crossEntropy(x, labels));
    assertThrows(IllegalArgumentException.class, () -> RandomTensors.of(CPU, 1).dropout(x, 1.5));
    assertThrows(
        IndexOutOfBoundsException.class,
        () -> Losses.crossEntropy(x.reshape(1, 2), labels).doubleValue());
  }

  @Test
  void aConvolutionWithoutResultsHasAZeroGradient() {
    ConvolutionOptions valid = ConvolutionOptions.defaults().withSize(OutputSize.VALID);
    assertArrayEquals(
        new double[] {0, 0},
        gradient(vector(CPU, 1, 2), w -> Convolutions.convolve(vector(CPU, 3), w, valid).sum()));
  }

  @Test
  void crossEntropyDoesNotOverflow() {
    Tensor logits = vector(CPU, 1000, 0, 0, Math.log(3)).reshape(2, 2);
    Tensor loss = Losses.crossEntropy(logits, Tensor.of(CPU, new int[] {1, 0}));
    assertEquals((1000 + Math.log(4)) / 2, loss.doubleValue(), 1e-12);
  }

  @OnEveryDevice
  void dropoutHasItsRateAndTheSameMasksEverywhere(Device device) {
    int count = 20_001;
    Tensor ones = Tensors.ones(device, F32, count);
    RandomTensors random = RandomTensors.of(device, 7);
    float[] first = random.dropout(ones, 0.75).toFloatArray();
    assertTrue(IntStream.range(0, count).allMatch(i -> first[i] == 0 || first[i] == 4));
    assertEquals(
        0.25, IntStream.range(0, count).filter(i -> first[i] > 0).count() / (double) count, 0.01);
    long pairs = IntStream.range(1, count).filter(i -> first[i] * first[i - 1] > 0).count();
    assertEquals(0.0625, pairs / (double) count, 0.01);
    assertFalse(Arrays.equals(first, random.dropout(ones, 0.75).toFloatArray()));
    assertArrayEquals(new float[count], random.dropout(ones, 1).toFloatArray());
    Tensor onCpu = RandomTensors.of(CPU, 7).dropout(Tensors.ones(CPU, F32, count), 0.75);
    assertArrayEquals(first, onCpu.toFloatArray());
  }

  @OnEveryDevice
  void aBackwardPassFuses(Device device) {
    Tensor x = sample(device, 3, 100);
    try (var _ = Scope.open();
        Tape tape = Tape.open(device)) {
      Gradients.watch(tape, x);
      Tensor y = Elementwise.tanh(x.multiply(x).add(1)).maximum(0.5).multiply(x.exp());
      long before = device.memory().allocations();
      Gradients.backward(tape, y);
      assertEquals(1, device.memory().allocations() - before);
    }
  }

  @OnEveryDevice
  void aTapeFreesWhatItSavedEvenWithoutABackwardPass(Device device) {
    Tensor x = sample(device, 3, 1 << 14);
    for (boolean played : new boolean[] {true, false}) {
      long before = device.memory().usedBytes();
      try (var _ = Scope.open();
          Tape tape = Tape.open(device)) {
        Gradients.watch(tape, x);
        Tensor y = x.multiply(x).eval().multiply(x);
        if (played) Gradients.backward(tape, y);
      }
      assertTrue(device.memory().usedBytes() <= before);
    }
  }

  @OnEveryDevice
  void aLongChainIsCutIntoKernels(Device device) {
    UnaryOperator<Tensor> doubling =
        x -> {
          Tensor y = x;
          for (int i = 0; i < 1000; i++) y = y.add(y);
          return y;
        };
    assertArrayEquals(new double[] {0x1p1000, 0x1p1000}, gradient(vector(device, 1, 2), doubling));
  }

  @OnEveryDevice
  void replaysOfATrainingStepAreLikeSteps(Device device) {
    double[][] weights = new double[2][];
    for (int recorded = 0; recorded < 2; recorded++) {
      Tensor x = sample(device, 4, 6, 4).subtract(0.5).eval();
      Tensor w1 = sample(device, 5, 4, 5);
      Tensor bias = sample(device, 6, 5);
      Tensor w2 = sample(device, 7, 5, 3);
      Tensor rows = Tensor.of(device, new int[] {0, 2, 5});
      Tensor labels = Tensor.of(device, new int[] {1, 0, 2});
      RandomTensors random = RandomTensors.of(device, 1);
      Optimizer adam =
          Optimizer.of(OptimizerOptions.adam(0.05), w1.array(), bias.array(), w2.array());
      Supplier<Tensor> loss =
          () -> {
            Tensor hidden = random.dropout(x.matmul(w1).add(bias).maximum(0), 0.2);
            return Losses.crossEntropy(hidden.matmul(w2).get(Index.of(rows)), labels);
          };
      Runnable step =
          () -> {
            try (Tape tape = Tape.open(device)) {
              Gradients.watch(tape, w1, bias, w2);
              try (var _ = Scope.open()) {
                Gradients.backward(tape, loss.get());
              }
              adam.step(tape);
            }
          };
      if (recorded == 0) {
        for (int i = 0; i < 4; i++) step.run();
      } else {
        try (Graph graph = device.record(step)) {
          for (int i = 0; i < 4; i++) graph.replay();
        }
      }
      weights[recorded] = w1.toDoubleArray();
    }
    assertArrayEquals(weights[0], weights[1], 1e-9);
    assertFalse(Arrays.equals(sample(device, 5, 4, 5).toDoubleArray(), weights[0]));
  }
}
