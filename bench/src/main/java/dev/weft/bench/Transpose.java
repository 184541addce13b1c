package dev.weft.bench;

import static dev.weft.bench.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.tensor.Tensor;
import java.util.stream.IntStream;

/** A transposed copy of a matrix, which is bound by memory. */
final class Transpose implements Workload {
  @Override
  public String name() {
    return "transpose";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.95);
  }

  @Override
  public Trial prepare(Device device) {
    int side = Suite.isGpu(device) ? 8192 : 1024;
    CounterRandom random = Inputs.fresh();
    Tensor x = TensorTrials.matrix(device, random, side, side);
    return TensorTrials.of(
        side + " x " + side + " f32",
        10,
        x::transpose,
        result ->
            IntStream.range(0, result.length)
                .parallel()
                .forEach(
                    i ->
                        requireClose(i, result[i], random.floatAt(i % side * side + i / side), 0)));
  }
}
