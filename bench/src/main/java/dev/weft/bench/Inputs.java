package dev.weft.bench;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.F32Array;
import java.util.concurrent.ThreadLocalRandom;

/** Random inputs. A reference can draw the same numbers on the host, and so needs no copy. */
final class Inputs {
  private Inputs() {}

  static CounterRandom fresh() {
    return CounterRandom.of(ThreadLocalRandom.current().nextLong());
  }

  static F32Array floats(Device device, CounterRandom random, int length) {
    F32Array array = F32Array.uninitialized(device, length);
    device.forEach(length, i -> array.set(i, random.floatAt(i)));
    return array;
  }
}
