package dev.weft.tensor.internal.nn;

import static dev.weft.tensor.internal.ops.ElementwiseOps.orZero;

import dev.weft.DType;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Rule;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.reductions.Means;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Loss functions, each with a gradient rule of its own. */
public final class LossOps {
  private LossOps() {}

  public static Value crossEntropy(Value logits, Value labels, @Nullable Long ignored) {
    Checks.requireSameDevice(logits, labels);
    Checks.requireIntegers("labels", labels);
    if (!logits.type().isFloatingPoint() || logits.rank() == 0 || logits.extent(-1) == 0)
      throw Checks.mismatch("The logits must be real floats for at least one class", logits);
    if (!Arrays.equals(labels.shape(), Arrays.copyOf(logits.shape(), logits.rank() - 1)))
      throw Checks.mismatch("There must be one label for each row of logits", logits, labels);
    long classes = logits.extent(-1);
    double rows = (double) labels.size();
    return Results.scoped(
        () -> {
          Value wide = logits.as(logits.type().widened());
          Value label = checked(labels, classes, ignored).expandDims(-1);
          Value logs = Autograd.ignoring(wide.device(), () -> Softmax.of(wide, -1, true));
          Value place = ignored == null ? label : label.maximum(0);
          Value loss = IndexOps.gather(logs, IndexOps.inLines(logs, logs.rank() - 1, place));
          if (ignored == null) {
            Value mean = Means.mean(loss).negate();
            Autograd.addRule(mean, rule -> define(rule, wide, logs, label, g -> g.divide(rows)));
            return mean.as(logits.type());
          }
          Value counts = label.greaterOrEqual(0);
          Value count = counts.sum().cast(wide.type());
          Value mean = Means.mean(orZero(counts, loss)).divide(count.divide(-rows));
          Autograd.addRule(
              mean,
              rule -> {
                Value divisor = rule.save(count);
                Value counted = rule.save(counts);
                define(rule, wide, logs, label, g -> orZero(counted, g.divide(divisor)));
              });
          return mean.as(logits.type());
        });
  }

  private static void define(
      Rule rule, Value logits, Value logSoftmax, Value labels, UnaryOperator<Value> ofRows) {
    Value logs = rule.save(logSoftmax);
    Value label = rule.save(labels);
    rule.propagate(
        logits,
        g -> {
          Value wanted = CreationOps.range(g.device(), logs.extent(-1)).equalTo(label);
          return ElementwiseOps.chain(ofRows.apply(g), logs.exp().subtract(wanted.cast(g.type())));
        });
  }

  /** An ignored label becomes -1. */
  private static Value checked(Value labels, long classes, @Nullable Long ignored) {
    boolean ignores = ignored != null;
    long skipped = ignored == null ? 0 : ignored;
    return UserFunctions.map(
        labels.as(ElementType.I64),
        DType.I64,
        DType.I64,
        label -> {
          if (ignores && label == skipped) return -1L;
          if (label < 0 || label >= classes)
            throw new IndexOutOfBoundsException(
                "The label " + label + " is not one of " + classes + " classes");
          return label;
        });
  }
}
