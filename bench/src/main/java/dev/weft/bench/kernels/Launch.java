package dev.weft.bench.kernels;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;

/** One tiny kernel, enqueued back to back: the cost of a launch. */
public final class Launch implements Workload {
  private static final int LENGTH = 256;

  @Override
  public String name() {
    return "launch";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.7);
  }

  /** What is timed here is Java code, which takes many calls to be fully compiled. */
  @Override
  public int warmUpBatches() {
    return 100;
  }

  @Override
  public Trial prepare(Device device) {
    CounterRandom random = Inputs.fresh();
    F32Array x = Inputs.floats(device, random, LENGTH);
    return new Trial(
        LENGTH + " f32",
        2000,
        () -> device.forEach(LENGTH, i -> x.set(i, x.get(i) + 1)),
        () -> {
          float[] result = x.toArray();
          for (int i = 0; i < LENGTH; i++) {
            requireClose(i, result[i], random.floatAt(i) + 1.0, Math.ulp(1f) / 2);
          }
        });
  }
}
