package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;

import dev.weft.Device;
import dev.weft.testing.OnFastDevices;

class AttentionSizesTest {
  @OnFastDevices
  void theWidestHeadsOfTiles(Device device) {
    new AttentionCase(device, BF16, 1, 1, 1, 150, 170, 256).check();
  }

  @OnFastDevices
  void valuesOfAnotherSize(Device device) {
    new AttentionCase(device, BF16, 1, 2, 2, 150, 170, 192, 37).checkResult();
  }
}
