package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;

class AttentionPrecisionTest {
  @OnEveryDevice
  void singlePrecision(Device device) {
    int n = TestDevices.size(device, 400, 16);
    new AttentionCase(device, F32, 1, 2, 1, n, n + 2, TestDevices.size(device, 128, 5))
        .causal()
        .check();
  }

  @OnEveryDevice
  void doublePrecisionInSeveralBandsWithTheGradientOfAMask(Device device) {
    int n = TestDevices.size(device, 300, 7);
    new AttentionCase(device, F64, 2, 4, 2, n, n + 2, 8, 3)
        .causal()
        .masked(F64, 4, n, n + 2)
        .checkWithMask();
  }
}
