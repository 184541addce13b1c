package dev.weft.tensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Tangents;
import dev.weft.testing.OnEveryDevice;

class ForwardModeTest {
  @OnEveryDevice
  void aTensorHasItsTangentWithoutBeingEvaluatedFirst(Device device) {
    F64Array x = F64Array.of(device, new double[] {1, 2, 3});
    try (Tangents tangents = Tangents.open(device, 1)) {
      tangents.tangent(x, 0).fill(1.0);
      Tensor y = Tensor.of(x).multiply(Tensor.of(x)).add(5);
      // A lazy tensor would now be evaluated, and its tangent with it, from these.
      tangents.tangent(x, 0).fill(0.0);
      assertArrayEquals(
          new double[] {2, 4, 6}, tangents.tangent((F64Array) y.array(), 0).toArray());
    }
  }
}
