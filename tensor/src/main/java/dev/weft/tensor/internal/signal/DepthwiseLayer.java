package dev.weft.tensor.internal.signal;

import dev.weft.DeviceArray;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.signal.Depthwise;
import dev.weft.tensor.internal.kernels.signal.Depthwise.Axis;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Step;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import org.jspecify.annotations.Nullable;

/**
 * A layer in which each channel has one small window of its own, with its gradients. The operands
 * are those of an {@link ImplicitLayer}, and the caller has a scope.
 */
final class DepthwiseLayer {
  private DepthwiseLayer() {}

  private interface Kernel {
    void launch(DeviceArray<Object> first, DeviceArray<Object> second, DeviceArray<Object> output);
  }

  /** The result in this shape, or null for any other layer. */
  static @Nullable Value of(Value x, Value weights, Step[] steps, long[] shape) {
    long results = Extents.size(shape);
    if (weights.extent(1) * weights.extent(2) != 1
        || steps.length > 2
        || !x.type().isFloatingPoint()
        || Derivatives.inForwardMode(x.device())
        || Math.min(results, x.size()) == 0
        || Math.max(results, x.size()) > 1 << 30) return null;
    Depthwise kernels =
        new Depthwise(
            x.type(),
            (int) x.extent(0),
            (int) x.extent(1),
            steps.length == 1
                ? Axis.of(new Step(1, 1, 1, 0), 1)
                : Axis.of(steps[0], (int) x.extent(-2)),
            Axis.of(steps[steps.length - 1], (int) x.extent(-1)));
    if (!kernels.isSmall()) return null;
    Value y = run(kernels::apply, x, weights, x.type(), shape);
    long[] input = x.shape();
    long[] bank = weights.shape();
    Autograd.addRule(
        y,
        rule -> {
          if (rule.needs(x)) {
            Value saved = rule.save(weights);
            rule.propagate(x, g -> run(kernels::ofInput, g, saved, saved.type(), input));
          }
          if (rule.needs(weights)) {
            Value saved = rule.save(x);
            rule.propagate(weights, g -> ofWeights(kernels, g, saved, bank));
          }
        });
    return y;
  }

  private static Value ofWeights(Depthwise kernels, Value g, Value x, long[] shape) {
    int parts = kernels.parts(x.device().capabilities().multiprocessors());
    long[] partial = {Extents.size(shape), (long) parts * kernels.x().places()};
    Kernel kernel = (seeds, input, output) -> kernels.ofWeights(seeds, input, parts, output);
    return run(kernel, g, x, x.type().widened(), partial).sum(1).as(x.type()).reshape(shape);
  }

  private static Value run(Kernel kernel, Value a, Value b, ElementType type, long[] shape) {
    return Results.computed(
        a.device(),
        type,
        shape,
        output ->
            a.as(b.type())
                .withVector(first -> b.withVector(second -> kernel.launch(first, second, output))));
  }
}
