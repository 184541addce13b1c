package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.parallel.TopK;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The 32 greatest of each row of a random matrix, in order, with their columns. */
public final class TopOfRows implements Workload {
  private static final int WIDTH = 16_384;
  private static final int K = 32;

  @Override
  public String name() {
    return "topk";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.12);
  }

  @Override
  public Trial prepare(Device device) {
    int rows = Workload.isGpu(device) ? 4096 : 64;
    CounterRandom random = Inputs.fresh();
    F32Array keys = Inputs.floats(device, random, rows * WIDTH).reshape(rows, WIDTH);
    F32Array best = F32Array.uninitialized(device, rows, K);
    I32Array columns = I32Array.uninitialized(device, rows, K);
    return new Trial(
        K + " of " + rows + " x " + WIDTH + " f32",
        3,
        () -> TopK.largest(keys, best, columns),
        () -> check(best.toArray(), columns.toArray(), random));
  }

  private static void check(float[] best, int[] columns, CounterRandom random) {
    IntStream.range(0, best.length / K)
        .parallel()
        .forEach(row -> checkRow(row, best, columns, random));
  }

  private static void checkRow(int row, float[] best, int[] columns, CounterRandom random) {
    long first = (long) row * WIDTH;
    float[] sorted = new float[WIDTH];
    for (int column = 0; column < WIDTH; column++) sorted[column] = random.floatAt(first + column);
    Arrays.sort(sorted);
    for (int place = 0; place < K; place++) {
      int i = row * K + place;
      requireClose(i, best[i], sorted[WIDTH - 1 - place], 0);
      requireClose(i, best[i], random.floatAt(first + columns[i]), 0);
    }
  }
}
