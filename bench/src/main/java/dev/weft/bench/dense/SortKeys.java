package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.parallel.Sort;
import dev.weft.parallel.SortDirection;
import java.util.Arrays;

/** Sorts random floats into a second array, so that every call starts from unsorted keys. */
public final class SortKeys implements Workload {
  public static final int CPU_BITS = 24;

  @Override
  public String name() {
    return "sort";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.5);
  }

  @Override
  public Trial prepare(Device device) {
    int bits = Workload.isGpu(device) ? 26 : CPU_BITS;
    CounterRandom random = Inputs.fresh();
    F32Array keys = Inputs.floats(device, random, 1 << bits);
    F32Array sorted = F32Array.uninitialized(device, keys.length());
    return new Trial(
        "2^" + bits + " f32 keys",
        3,
        () -> Sort.keys(keys, sorted, SortDirection.ASCENDING),
        () -> check(sorted.toArray(), random));
  }

  private static void check(float[] result, CounterRandom random) {
    float[] expected = new float[result.length];
    for (int i = 0; i < expected.length; i++) expected[i] = random.floatAt(i);
    Arrays.parallelSort(expected);
    for (int i = 0; i < expected.length; i++) requireClose(i, result[i], expected[i], 0);
  }
}
