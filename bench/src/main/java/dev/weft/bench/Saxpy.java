package dev.weft.bench;

import static dev.weft.bench.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.F32Array;
import java.util.stream.IntStream;

/** y = a x + y with the checks on: a user's kernel that is bound by memory. */
final class Saxpy implements Workload {
  @Override
  public String name() {
    return "saxpy";
  }

  @Override
  public Target target() {
    return new Target.Ratio(1.05);
  }

  @Override
  public Trial prepare(Device device) {
    int bits = Suite.isGpu(device) ? 28 : 24;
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
