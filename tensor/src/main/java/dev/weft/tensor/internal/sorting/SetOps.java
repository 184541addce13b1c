package dev.weft.tensor.internal.sorting;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.Scope;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Subscript;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.WithKeys;
import dev.weft.tensor.internal.reductions.ReductionOps;

/** Values as sets, by sorts and tables. */
public final class SetOps {
  private SetOps() {}

  public static Value unique(Value x) {
    return Results.scoped(
        () -> IntegerRange.of(x).map(range -> range.unique(x)).orElseGet(() -> uniqueBySorting(x)));
  }

  public static WithKeys counts(Value x) {
    try (var _ = Scope.open()) {
      WithKeys counts =
          IntegerRange.of(x).map(range -> range.counts(x)).orElseGet(() -> countsBySorting(x));
      return new WithKeys(counts.keys().keep(), counts.values().keep());
    }
  }

  private static Value uniqueBySorting(Value x) {
    Value sorted = SortOps.sort(x.flatten(), 0);
    return sorted.get(Subscript.of(ReductionOps.differsFromNext(sorted))).eval();
  }

  private static WithKeys countsBySorting(Value x) {
    Value sorted = SortOps.sort(x.flatten(), 0);
    Value ends = IndexOps.nonZero(ReductionOps.differsFromNext(sorted));
    Value run = CreationOps.range(x.device(), ends.size());
    Value before = IndexOps.gather(ends, run.subtract(1).maximum(0));
    Value counts = ends.subtract(ElementwiseOps.where(run.greater(0), before, before.scalar(-1)));
    return new WithKeys(IndexOps.gather(sorted, ends).eval(), counts.eval());
  }

  public static Value union(Value a, Value b) {
    return Results.scoped(() -> unique(ShapeOps.concatenate(0, a.flatten(), b.flatten())));
  }

  public static Value intersection(Value a, Value b) {
    return Results.scoped(
        () -> {
          Value distinct = unique(a.as(a.type().promote(b.type())));
          return distinct.get(Subscript.of(isIn(distinct, b)));
        });
  }

  public static Value difference(Value a, Value b) {
    return Results.scoped(
        () -> {
          Value distinct = unique(a);
          return distinct.get(Subscript.of(isIn(distinct, b).not()));
        });
  }

  public static Value isIn(Value x, Value set) {
    return Results.scoped(
        () -> {
          if (x.type().isInteger()
              && set.type().isInteger()
              && !x.type().promote(set.type()).isInteger()) {
            // A search in f64 would round. What u64 shares with a signed type is not negative as
            // i64.
            Value signed = x.cast(I64);
            return isIn(signed, set.cast(I64)).and(signed.greaterOrEqual(0));
          }
          Checks.requireSameDevice(x, set);
          Checks.require(Domain.REALS, "A set", x);
          Checks.require(Domain.REALS, "A set", set);
          if (set.size() == 0) return CreationOps.zeros(x.device(), BOOL, x.shape());
          ElementType type = x.type().promote(set.type());
          Value members = set.as(type);
          Value numbers = x.as(type);
          return Results.computed(
              x.device(),
              BOOL,
              x.shape(),
              found ->
                  members.withVector(
                      known ->
                          numbers.withVector(
                              sought ->
                                  HashedSet.of(type, known, sought.length()).test(sought, found))));
        });
  }
}
