package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Scan;

/** The inclusive sums of a large array. */
public final class PrefixSum implements Workload {
  private static final int TOLERANCE_ULPS = 8;

  @Override
  public String name() {
    return "scan";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.72);
  }

  @Override
  public Trial prepare(Device device) {
    int bits = Workload.isGpu(device) ? 27 : 24;
    int n = 1 << bits;
    CounterRandom xs = Inputs.fresh();
    F32Array x = Inputs.floats(device, xs, n);
    F32Array sums = F32Array.zeros(device, n);
    return new Trial(
        "2^" + bits + " f32",
        10,
        () -> Scan.inclusive(Input.of(x), Monoid.sum(DType.F32), sums),
        () -> check(sums.toArray(), xs));
  }

  private static void check(float[] sums, CounterRandom xs) {
    double exact = 0;
    for (int i = 0; i < sums.length; i++) {
      exact += xs.floatAt(i);
      requireClose(i, sums[i], exact, TOLERANCE_ULPS * Math.ulp((float) exact));
    }
  }
}
