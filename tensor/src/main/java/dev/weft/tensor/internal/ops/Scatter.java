package dev.weft.tensor.internal.ops;

import dev.weft.DeviceArray;
import dev.weft.tensor.internal.graph.Node;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.ScatterKernels;
import java.util.function.Consumer;

/** Writes and sums at computed positions, which every write to an existing tensor is. */
public final class Scatter {
  /** A position that is skipped. */
  static final long NOWHERE = -1;

  private Scatter() {}

  /** Writes to i64 row-major positions that are known to be in range. The caller has a scope. */
  public static void write(Value target, Value positions, Value value) {
    Autograd.requireConstant("a write into a tensor", target, value);
    Value values =
        withoutSpareAxes(value, positions.rank())
            .cast(target.type())
            .broadcastTo(positions.shape());
    Node node = target.node();
    DeviceArray<Object> memory = node.array();
    if (positions.size() == 0) return;
    node.expose();
    node.releaseReaders();
    Consumer<Program> launch = program -> ScatterKernels.store(program, memory, positions.size());
    Derivatives.untaped(target.device(), () -> Value.fusePair(memory, positions, values, launch));
  }

  /** The sum of the values for each row-major position. The caller has a scope. */
  public static Value sums(Value values, Value positions, long[] shape) {
    Value wide = values.as(values.type().widened());
    return Results.computed(
        values.device(),
        wide.type(),
        shape,
        sums -> {
          sums.fill(wide.type().fromLong(0));
          if (wide.size() == 0) return;
          Value.fusePair(
              sums, positions, wide, program -> ScatterKernels.add(program, sums, wide.size()));
        });
  }

  /** NumPy lets a value have more axes than its place, if the first ones have length 1. */
  private static Value withoutSpareAxes(Value value, int rank) {
    return value.rank() > rank && value.extent(0) == 1
        ? withoutSpareAxes(value.squeeze(0), rank)
        : value;
  }
}
