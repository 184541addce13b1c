package dev.weft.bench.kernels;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import java.util.stream.IntStream;

/** y = a x + y with the checks on: a user's kernel that is bound by memory. */
public final class Saxpy implements Workload {
  @Override
  public String name() {
    return "saxpy";
  }

  @Override
  public Target target() {
    return new Target.Ratio(1.02);
  }

  @Override
  public Trial prepare(Device device) {
    int bits = Workload.isGpu(device) ? 28 : 24;
    int n = 1 << bits;
    float a = 2;
    CounterRandom xs = Inputs.fresh();
    CounterRandom ys = Inputs.fresh();
    F32Array x = Inputs.floats(device, xs, n);
    F32Array y = Inputs.floats(device, ys, n);
    return new Trial(
        "2^" + bits + " f32",
        10,
        () -> device.forEach(n, i -> y.set(i, a * x.get(i) + y.get(i))),
        () -> check(y.toArray(), a, xs, ys));
  }

  private static void check(float[] result, double a, CounterRandom xs, CounterRandom ys) {
    IntStream.range(0, result.length)
        .parallel()
        .forEach(i -> requireClose(i, result[i], a * xs.floatAt(i) + ys.floatAt(i), Math.ulp(1f)));
  }
}
