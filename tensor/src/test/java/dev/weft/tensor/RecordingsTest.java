package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Complex128;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.I32Array;
import dev.weft.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Tensors in recorded graphs. */
class RecordingsTest {
  @OnEveryDevice
  void eachReplayComputesALazyResult(Device device) {
    List<UnaryOperator<Tensor>> endings =
        List.of(y -> y, y -> y.reshape(1, 1), y -> y.add(0), y -> y.negate().negate());
    for (UnaryOperator<Tensor> ending : endings) {
      Tensor w = Tensor.of(device, new float[] {2}, 1, 1);
      Tensor x = Tensor.of(device, new float[] {1});
      Tensor.of(device, new float[] {777}).close();
      Tensor[] y = new Tensor[1];
      try (Graph model = device.record(() -> y[0] = ending.apply(w.matmul(x)))) {
        for (int input : new int[] {5, 7}) {
          x.set(input);
          model.replay();
          assertEquals(2 * input, y[0].doubleValue());
        }
      }
    }
  }

  @OnEveryDevice
  void aLazyValueFromBeforeALoopIsComputedAheadOfIt(Device device) {
    List<UnaryOperator<Tensor>> squares = List.of(x -> x.multiply(x), x -> x.matmul(x));
    for (UnaryOperator<Tensor> square : squares) {
      Tensor x = Tensors.zeros(device, F32, 1, 1).eval();
      Tensor total = Tensors.zeros(device, F32, 1, 1).eval();
      I32Array left = I32Array.zeros(device, 1);
      Tensor[] made = new Tensor[2];
      Runnable work =
          () -> {
            made[0] = square.apply(x);
            made[1] = square.apply(x).add(1);
            device.repeatWhile(
                left,
                () -> {
                  // One is first read inside the loop, and the other's operand is overwritten.
                  total.set(total.add(made[0]));
                  x.set(x.add(1));
                  device.forEach(1, _ -> left.set(0, left.get(0) - 1));
                });
          };
      try (Graph graph = device.record(work)) {
        for (int rounds : new int[] {0, 3}) {
          x.set(4 + rounds);
          total.set(0);
          left.set(0, rounds);
          graph.replay();
          int expected = (4 + rounds) * (4 + rounds);
          assertEquals(expected, made[0].doubleValue());
          assertEquals(expected + 1, made[1].doubleValue());
          assertEquals(rounds * expected, total.doubleValue());
        }
      }
    }
  }

  @OnEveryDevice
  void aLazyValueThatABranchEvaluatesIsThereIfTheBranchIsNotTaken(Device device) {
    Tensor x = Tensor.of(device, new float[] {3}, 1, 1);
    I32Array never = I32Array.zeros(device, 1);
    Tensor[] y = new Tensor[1];
    Runnable work =
        () -> {
          y[0] = x.matmul(x).negate();
          device.when(never, y[0]::eval);
        };
    try (Graph graph = device.record(work)) {
      x.set(5);
      graph.replay();
      assertEquals(-25, y[0].doubleValue());
    }
  }

  @OnEveryDevice
  void aStepThatWasFusedAwayThrowsUnlessItReadsNoMemory(Device device) {
    Tensor x = Tensor.of(device, new float[] {1, 2});
    Tensor[] made = new Tensor[3];
    try (Graph graph =
        device.record(
            () -> {
              made[0] = x.add(1);
              made[1] = Tensors.range(device, 2);
              made[2] = made[0].multiply(made[1]);
            })) {
      x.set(4);
      graph.replay();
      assertArrayEquals(new float[] {0, 5}, made[2].toFloatArray());
      assertArrayEquals(new float[] {0, 1}, made[1].toFloatArray());
      String message = assertThrows(IllegalStateException.class, made[0]::sum).getMessage();
      assertTrue(message.contains("eval()"), message);
      assertFalse(made[0].isEvaluated());
      assertEquals("f32[2] (not evaluated in its graph)", made[0].toString());
    }
  }

  @OnEveryDevice
  void eachReplayDrawsNewNumbersThatTheSeedDecides(Device device) {
    List<Function<RandomTensors, Tensor>> draws =
        List.of(
            random -> random.integers(0, 1000, 2, 10),
            random -> random.uniform(F16, 20),
            random -> random.uniform(COMPLEX64, 20),
            random -> random.normal(F32, 20),
            random -> random.permutation(20));
    for (Function<RandomTensors, Tensor> draw : draws) {
      List<List<Complex128>> found = replays(device, draw);
      assertEquals(3, Set.copyOf(found).size());
      assertEquals(replays(Device.of("jvm"), draw), found);
    }
  }

  private static List<List<Complex128>> replays(
      Device device, Function<RandomTensors, Tensor> draw) {
    RandomTensors random = RandomTensors.of(device, 1);
    Tensor[] drawn = new Tensor[1];
    List<List<Complex128>> all = new ArrayList<>();
    try (Graph graph = device.record(() -> drawn[0] = draw.apply(random))) {
      for (int i = 0; i < 3; i++) {
        graph.replay();
        all.add(List.of(drawn[0].toComplexArray()));
      }
    }
    return all;
  }
}
