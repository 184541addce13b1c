package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.BOOL;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;

class AttentionMasksTest {
  @OnEveryDevice
  void booleanMasksBroadcastAndMayHideWholeRows(Device device) {
    int n = TestDevices.size(device, 200, 11);
    new AttentionCase(device, BF16, 1, 2, 1, n, n + 3, 16).masked(BOOL, 2, n, n + 3).check();
    if (!TestDevices.isFast(device)) return;
    new AttentionCase(device, BF16, 3, 2, 1, n, n, 16).masked(BOOL, 3, 1, 1, n).checkResult();
    new AttentionCase(device, BF16, 2, 2, 1, n, n, 16).masked(BOOL, n, 1).checkResult();
  }

  @OnEveryDevice
  void additiveMasksMayBeInfinite(Device device) {
    int n = TestDevices.size(device, 200, 11);
    new AttentionCase(device, BF16, 1, 2, 2, n, n + 3, 16)
        .masked(BF16, n, n + 3)
        .scaled(0.25)
        .check();
  }
}
