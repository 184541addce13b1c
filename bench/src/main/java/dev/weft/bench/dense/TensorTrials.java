package dev.weft.bench.dense;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.WrongResultException;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Times tensor calls as a user makes them: each call builds, evaluates and frees its tensors. */
public final class TensorTrials {
  private final Supplier<Tensor> computation;
  private @Nullable Tensor latest;

  private TensorTrials(Supplier<Tensor> computation) {
    this.computation = computation;
  }

  public static Trial of(
      String size, int calls, Supplier<Tensor> computation, Consumer<float[]> check) {
    TensorTrials trial = new TensorTrials(computation);
    return new Trial(size, calls, trial::call, () -> check.accept(trial.result()));
  }

  public static Tensor matrix(Device device, CounterRandom random, int rows, int columns) {
    return Tensor.of(Inputs.floats(device, random, rows * columns).reshape(rows, columns));
  }

  /** Fresh numbers between -1/2 and 1/2, in memory. */
  static Tensor centred(Device device, ScalarType type, long... shape) {
    int size = Math.toIntExact(LongStream.of(shape).reduce(1, Math::multiplyExact));
    try (var _ = Scope.open()) {
      return matrix(device, Inputs.fresh(), 1, size)
          .subtract(0.5)
          .cast(type)
          .reshape(shape)
          .eval()
          .keep();
    }
  }

  private void call() {
    if (latest != null) latest.close();
    try (var _ = Scope.open()) {
      latest = computation.get().eval().keep();
    }
  }

  private float[] result() {
    if (latest == null) throw new WrongResultException("there is no result");
    return latest.toFloatArray();
  }
}
