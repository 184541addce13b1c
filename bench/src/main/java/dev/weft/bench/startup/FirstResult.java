package dev.weft.bench.startup;

import dev.weft.Device;
import dev.weft.F32Array;
import java.util.Arrays;

/** The program that {@link Startup} times. */
final class FirstResult {
  private FirstResult() {}

  static void main() {
    Device device = Device.best();
    F32Array x = F32Array.of(device, new float[] {1, 2, 3});
    F32Array y = F32Array.zeros(device, 3);
    float a = 2;
    device.forEach(x.length(), i -> y.set(i, a * x.get(i) + y.get(i)));
    IO.println(Arrays.toString(y.toArray()));
  }
}
