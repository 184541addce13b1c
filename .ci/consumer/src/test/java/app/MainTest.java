package app;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Device;
import dev.weft.junit.DeviceTest;

class MainTest {
  @DeviceTest
  void doubles(Device device) {
    assertArrayEquals(new float[] {2, 4}, Main.doubled(device, 1, 2));
  }
}
