package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Tensor;
import java.util.stream.IntStream;

/** A transposed copy of a matrix, which is bound by memory. */
public final class Transpose implements Workload {
  @Override
  public String name() {
    return "transpose";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.87);
  }

  @Override
  public Trial prepare(Device device) {
    int side = Workload.isGpu(device) ? 8192 : 1024;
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
