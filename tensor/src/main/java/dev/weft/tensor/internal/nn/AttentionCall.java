package dev.weft.tensor.internal.nn;

import dev.weft.tensor.internal.ops.Rule;
import dev.weft.tensor.internal.ops.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The checked operands of an attention, each {@code [batch, heads, length, size]}. The first three
 * have one type and one batch. Any of the mask's extents can be 1.
 */
record AttentionCall(
    Value q, Value k, Value v, @Nullable Value mask, boolean causal, double scale) {
  List<Value> operands() {
    return mask == null ? List.of(q, k, v) : List.of(q, k, v, mask);
  }

  /** How many heads of the queries share one of the keys. */
  long group() {
    return q.extent(1) / k.extent(1);
  }

  /**
   * Defines a rule whose gradients are computed together.
   *
   * @param gradients is given the saved operands and the result's gradient. It gives one value for
   *     each operand
   */
  void define(Rule rule, BiFunction<AttentionCall, Value, List<Value>> gradients) {
    AttentionCall saved =
        new AttentionCall(
            rule.save(q),
            rule.save(k),
            rule.save(v),
            mask == null ? null : rule.save(mask),
            causal,
            scale);
    List<Value> all = new ArrayList<>();
    for (int i = 0; i < operands().size(); i++) {
      int which = i;
      rule.propagate(
          operands().get(i),
          seed -> {
            if (all.isEmpty()) all.addAll(gradients.apply(saved, seed));
            return all.get(which);
          });
    }
  }
}
