package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Graph;
import dev.weft.Optimizer;
import dev.weft.OptimizerOptions;
import dev.weft.Scope;
import dev.weft.Tape;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

class TrainingTest {
  @TempDir Path folder;

  @OnEveryDevice
  void aRunInSixteenBitsResumesWithTheSameBits(Device device) throws IOException {
    Tensor labels = Tensor.of(device, new int[] {2, -100, 0});
    Tensor w = Host.signed(1, 3, 5).on(device, BF16);
    Optimizer first = Optimizer.of(OptimizerOptions.adamW(1), w.array());
    first.setRate(0.01);
    float start = Losses.crossEntropy(w, labels, -100).toFloatArray()[0];
    Graph step = step(first, w, labels);
    for (int i = 0; i < 3; i++) step.replay();
    Map<String, Tensor> saved = new HashMap<>(Map.of("w", w));
    first.state().forEach((name, array) -> saved.put(name, Tensor.of(array)));
    Safetensors.write(folder.resolve("model.safetensors"), saved, Map.of());
    try (Safetensors checkpoint = Safetensors.open(folder)) {
      Tensor v = checkpoint.read(device, "w");
      Optimizer second = Optimizer.of(OptimizerOptions.adamW(1), v.array());
      Graph resumed = step(second, v, labels);
      Map<String, DeviceArray<?>> state = new HashMap<>();
      for (String name : second.state().keySet())
        state.put(name, checkpoint.read(Device.of("cpu"), name).array());
      second.restore(state);
      for (int i = 0; i < 3; i++) {
        step.replay();
        resumed.replay();
      }
      assertArrayEquals(w.toFloatArray(), v.toFloatArray());
      second
          .state()
          .forEach(
              (name, array) ->
                  assertArrayEquals(
                      saved.get(name).toDoubleArray(), Tensor.of(array).toDoubleArray(), name));
      assertTrue(Losses.crossEntropy(v, labels, -100).doubleValue() < start - 0.05);
    }
  }

  private static Graph step(Optimizer optimizer, Tensor w, Tensor labels) {
    return w.device()
        .record(
            () -> {
              try (var _ = Scope.open();
                  Tape tape = Tape.open(w.device())) {
                Gradients.watch(tape, w);
                try (var _ = Scope.open()) {
                  Gradients.backward(tape, Losses.crossEntropy(w, labels, -100));
                }
                optimizer.step(tape);
              }
            });
  }

  @OnEveryDevice
  void ignoredRowsCountForNothing(Device device) {
    float log3 = (float) Math.log(3);
    Tensor logits = Tensor.of(device, new float[] {0, log3, Float.NaN, 1, 5, 5}, 3, 2);
    for (int ignored : new int[] {-100, 0}) {
      try (Tape tape = Tape.open(device)) {
        Gradients.watch(tape, logits);
        Tensor loss =
            Losses.crossEntropy(logits, Tensor.of(device, new int[] {1, ignored, 1}), ignored);
        Gradients.backward(tape, loss);
        assertEquals(-(Math.log(0.75) + Math.log(0.5)) / 2, loss.doubleValue(), 1e-6);
        float[] slopes = {0.125f, -0.125f, 0, 0, 0.25f, -0.25f};
        assertArrayEquals(slopes, Gradients.of(tape, logits).toFloatArray(), 1e-6f);
      }
    }
    Tensor none = Tensor.of(device, new int[] {-1, -1, -1});
    try (Tape tape = Tape.open(device)) {
      Gradients.watch(tape, logits);
      Tensor loss = Losses.crossEntropy(logits, none, -1);
      Gradients.backward(tape, loss);
      assertEquals(Double.NaN, loss.doubleValue());
      assertArrayEquals(new float[6], Gradients.of(tape, logits).toFloatArray(), 0);
    }
    Host.throwsWith(
        IndexOutOfBoundsException.class,
        () -> Losses.crossEntropy(logits, none, -100).doubleValue(),
        "label -1");
  }

  @OnEveryDevice
  void classesAreDrawnWithTheirProbabilities(Device device) {
    int draws = TestDevices.size(device, 100_000, 600);
    float never = Float.NEGATIVE_INFINITY;
    float[] logits = {0, never, (float) Math.log(6), (float) Math.log(3), 1e30f, 1e30f, 0, never};
    double[] chances = {0.1, 0, 0.6, 0.3, 0.5, 0.5, 0, 0};
    int[] drawn = draw(Tensor.of(device, logits, 2, 4).broadcastTo(draws, 2, 4));
    assertArrayEquals(
        draw(Tensor.of(Device.of("cpu"), logits, 2, 4).broadcastTo(draws, 2, 4)), drawn);
    int[] counts = new int[8];
    IntStream.range(0, drawn.length).forEach(i -> counts[i % 2 * 4 + drawn[i]]++);
    for (int i = 0; i < counts.length; i++)
      assertEquals(
          draws * chances[i], counts[i], 4 * Math.sqrt(draws * chances[i] * (1 - chances[i])));
    for (float bad : new float[] {never, Float.NaN, -never})
      Host.throwsWith(
          ArithmeticException.class,
          () -> draw(Tensor.of(device, new float[] {never, bad})),
          "No class");
    Host.refuses(() -> draw(Host.signed(1, 2, 0).on(device, F32)), "at least one class");
  }

  @OnEveryDevice
  void eachReplayDrawsAnotherClass(Device device) {
    Tensor logits = Host.signed(1, TestDevices.size(device, 50_257, 300)).on(device, BF16);
    RandomTensors random = RandomTensors.of(device, 1);
    Tensor[] token = new Tensor[1];
    Graph step = device.record(() -> token[0] = random.categorical(logits).eval());
    step.replay();
    long first = token[0].longValue();
    step.replay();
    assertTrue(first != token[0].longValue());
  }

  private static int[] draw(Tensor logits) {
    return RandomTensors.of(logits.device(), 1).categorical(logits).toIntArray();
  }
}
