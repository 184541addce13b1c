package dev.weft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class OptimizerTest {
  @OnEveryDevice
  void adamWMatchesItsFormulaInEveryType(Device device) {
    for (DType<?> type : List.of(DType.F16, DType.BF16, DType.F32, DType.F64)) adamW(device, type);
  }

  private static <T> void adamW(Device device, DType<T> type) {
    int length = TestDevices.size(device, 100_003, 67);
    DeviceArray<T> x = DeviceArray.zeros(device, type, length);
    DeviceArray<T> gradient = DeviceArray.zeros(device, type, length);
    x.fill(type.fromDouble(3));
    Optimizer optimizer = Optimizer.of(OptimizerOptions.adamW(0.01).withWeightDecay(0.5), x);
    double value = 3;
    double mean = 0;
    double square = 0;
    for (int t = 1; t <= 6; t++) {
      double slope = 2.5 - t;
      gradient.fill(type.fromDouble(slope));
      optimizer.step(gradient);
      mean = 0.9 * mean + 0.1 * slope;
      square = 0.999 * square + 0.001 * slope * slope;
      double root = Math.sqrt(square / (1 - Math.pow(0.999, t)));
      value = value * (1 - 0.01 * 0.5) - 0.01 * mean / (1 - Math.pow(0.9, t)) / (root + 1e-8);
    }
    double rounded = type.toDouble(type.fromDouble(value));
    assertEquals(rounded, type.toDouble(x.load(length - 1)), type.bytes() == 8 ? 1e-12 : 1e-6);
  }

  @OnEveryDevice
  void stepsTooSmallForSixteenBitsAddUpUntilTheParameterIsSet(Device device) {
    DeviceArray<Float> x = DeviceArray.zeros(device, DType.BF16, 1);
    DeviceArray<Float> slope = DeviceArray.zeros(device, DType.BF16, 1);
    slope.fill(1f);
    Optimizer optimizer = Optimizer.of(OptimizerOptions.sgd(0x1p-11), x);
    for (float start : new float[] {1, 0.75f}) {
      x.fill(start);
      for (int i = 0; i < 16; i++) optimizer.step(slope);
      assertEquals(start - 0x1p-7f, x.load(0));
    }
  }

  @OnEveryDevice
  void aStateThatDoesNotFitChangesNothing(Device device) {
    DeviceArray<Float> x = DeviceArray.zeros(device, DType.F16, 2, 3);
    Optimizer optimizer = Optimizer.of(OptimizerOptions.adam(0.5), x);
    assertEquals(
        List.of("schedule", "0.master", "0.mean", "0.root"),
        List.copyOf(optimizer.state().keySet()));
    Map<String, DeviceArray<?>> saved =
        new HashMap<>(Optimizer.of(OptimizerOptions.adam(2), x).state());
    Optimizer plain = Optimizer.of(OptimizerOptions.sgd(1), x);
    GraphTest.assertMessage("state has no 0.", () -> plain.restore(saved));
    GraphTest.assertMessage("needs 0.mean", () -> optimizer.restore(plain.state()));
    saved.put("0.root", DeviceArray.zeros(device, DType.F32, 3, 2));
    GraphTest.assertMessage("needs 0.root", () -> optimizer.restore(saved));
    assertEquals(0.5, optimizer.state().get("schedule").reinterpret(DType.F64).load(0));
    assertThrows(
        IllegalArgumentException.class,
        () -> Optimizer.of(OptimizerOptions.sgd(1), I32Array.zeros(device, 1)));
  }
}
