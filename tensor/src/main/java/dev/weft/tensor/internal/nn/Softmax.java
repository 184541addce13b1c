package dev.weft.tensor.internal.nn;

import static dev.weft.tensor.internal.ops.ElementwiseOps.chain;

import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Rule;
import dev.weft.tensor.internal.ops.Value;

/** Softmax and its logarithm. */
public final class Softmax {
  private Softmax() {}

  public static Value of(Value x, int axis, boolean logarithm) {
    Value result = Autograd.ignoring(x.device(), () -> compute(x, axis, logarithm));
    Autograd.addRule(result, rule -> defineRule(rule, x, axis, logarithm, result));
    return result;
  }

  private static Value compute(Value x, int axis, boolean logarithm) {
    ElementType type = Checks.operandType(Domain.FLOATS, "softmax", x.type().fractional(), x);
    int along = Checks.axis(x, axis);
    if (x.size() == 0) return x.cast(type);
    // Evaluated once the steps on the way are closed, so that their totals are not stored.
    return Results.scoped(() -> lazy(x.as(type.widened()), along, logarithm).as(type)).eval();
  }

  private static Value lazy(Value x, int axis, boolean logarithm) {
    Value shifted = x.subtract(x.max(axis).expandDims(axis));
    Value powers = shifted.exp();
    Value total = powers.sum(axis).expandDims(axis);
    return logarithm
        ? shifted.subtract(total.log())
        : powers.multiply(total.scalar(1).divide(total));
  }

  private static void defineRule(Rule rule, Value x, int axis, boolean logarithm, Value result) {
    if (!rule.needs(x)) return;
    Value saved = rule.save(result);
    rule.propagate(
        x,
        gradient -> {
          Value g = gradient.as(gradient.type().widened());
          Value y = saved.as(g.type());
          return logarithm
              ? g.subtract(chain(g.sum(axis).expandDims(axis), y.exp()))
              : chain(y, g.subtract(chain(g, y).sum(axis).expandDims(axis)));
        });
  }
}
