package dev.weft.tensor.internal.nn;

import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.util.function.UnaryOperator;

/** Activations that multiply each element by a gate from 0 to 1. */
public final class Activations {
  /** {@code (1 + tanh(u)) / 2} is {@code sigmoid(2 * u)}, which does not cancel. */
  private static final double TANH_SCALE = 2 * Math.sqrt(2 / Math.PI);

  private Activations() {}

  public static Value silu(Value input) {
    return gated("silu", input, x -> x.apply(UnaryOp.SIGMOID));
  }

  public static Value gelu(Value input) {
    return gated(
        "gelu", input, x -> x.multiply(Math.sqrt(0.5)).apply(UnaryOp.ERF).add(1).multiply(0.5));
  }

  public static Value geluTanh(Value input) {
    return gated(
        "geluTanh",
        input,
        x ->
            x.multiply(x)
                .multiply(0.044715 * TANH_SCALE)
                .add(TANH_SCALE)
                .multiply(x)
                .apply(UnaryOp.SIGMOID));
  }

  private static Value gated(String name, Value x, UnaryOperator<Value> gate) {
    ElementType type = Checks.operandType(Domain.FLOATS, name, x.type(), x);
    return Results.scoped(
        () -> {
          Value wide = x.as(type.widened());
          return wide.multiply(gate.apply(wide)).as(type);
        });
  }
}
