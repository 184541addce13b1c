package dev.weft.tensor.internal.sorting;

import static dev.weft.tensor.internal.elements.ElementType.I32;
import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Scope;
import dev.weft.parallel.BinarySearch;
import dev.weft.parallel.Sort;
import dev.weft.parallel.SortDirection;
import dev.weft.parallel.TopK;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Rule;
import dev.weft.tensor.internal.ops.Scatter;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.ShapeRules;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.WithIndices;
import dev.weft.tensor.internal.ops.WithKeys;
import java.util.Arrays;
import java.util.function.Consumer;

/** Sorts and searches with core's primitives, and their gradient rules. */
public final class SortOps {
  private SortOps() {}

  public static Value sort(Value x, int axis) {
    return sort(x, axis, SortDirection.ASCENDING);
  }

  public static Value sort(Value x, int axis, SortDirection direction) {
    Value sorted = Autograd.ignoring(x.device(), () -> sorted(x, axis, direction));
    Autograd.addRule(sorted, rule -> defineSortRule(rule, x, axis, direction));
    return sorted;
  }

  private static Value sorted(Value x, int axis, SortDirection direction) {
    return Results.scoped(
        () -> {
          Value keys = toKeys(ShapeOps.moveAxis(x, axis, -1));
          Sort.rowKeys(keys.array(), direction);
          return ShapeOps.moveAxis(fromKeys(keys, x.type()), -1, axis);
        });
  }

  public static Value argSort(Value x, int axis) {
    return argSort(x, axis, SortDirection.ASCENDING);
  }

  public static Value argSort(Value x, int axis, SortDirection direction) {
    return Results.scoped(
        () -> {
          Value keys = toKeys(withOneZero(ShapeOps.moveAxis(x, axis, -1)));
          long length = keys.extent(-1);
          Value positions =
              CreationOps.range(x.device(), length)
                  .cast(positionType(length))
                  .broadcastTo(keys.shape());
          Sort.rowPairs(keys.array(), positions.array(), direction);
          return ShapeOps.moveAxis(positions.as(I64), -1, axis);
        });
  }

  /**
   * The {@link #argSort} of a vector of random i64. It sorts by their high halves alone, and then
   * orders the few that are tied.
   */
  public static Value argSortOfRandom(Value keys) {
    if (keys.size() > Integer.MAX_VALUE) return argSort(keys, 0);
    return Results.scoped(
        () -> {
          I32Array high =
              (I32Array)
                  UserFunctions.map(keys, DType.I64, DType.I32, key -> (int) (key >> Integer.SIZE))
                      .array(DType.I32);
          I32Array order =
              (I32Array) CreationOps.range(keys.device(), keys.size()).cast(I32).array(DType.I32);
          Sort.rowPairs(high, order, SortDirection.ASCENDING);
          return Results.computed(
              keys.device(),
              I64,
              keys.shape(),
              out -> keys.fuseInto(full -> untie(high, order, full, out)));
        });
  }

  private static void untie(I32Array high, I32Array order, Program keys, DeviceArray<Object> out) {
    out.device()
        .forEach(
            out.length(),
            i -> {
              int first = i;
              while (first > 0 && high.get(first - 1) == high.get(i)) first--;
              int place = first;
              for (int j = first; j < high.length() && high.get(j) == high.get(i); j++) {
                if (j == i) continue;
                int sign = Long.compare((Long) keys.at(order.get(j)), (Long) keys.at(order.get(i)));
                if (sign < 0 || (sign == 0 && j < i)) place++;
              }
              out.store(place, (long) order.get(i));
            });
  }

  public static WithKeys sortByKey(Value keys, Value values, int axis, SortDirection direction) {
    Checks.requireSameDevice(keys, values);
    if (!Arrays.equals(keys.shape(), values.shape()))
      throw Checks.mismatch("The keys and values must have one shape", keys, values);
    try (Value order = argSort(keys, axis, direction)) {
      return new WithKeys(
          IndexOps.takeAlongAxis(keys, order, axis), IndexOps.takeAlongAxis(values, order, axis));
    }
  }

  public static WithIndices largest(Value x, long k, int axis) {
    return first(x, k, axis, true);
  }

  public static WithIndices smallest(Value x, long k, int axis) {
    return first(x, k, axis, false);
  }

  public static Value lowerBound(Value sorted, Value values) {
    return bound(sorted, values, false);
  }

  public static Value upperBound(Value sorted, Value values) {
    return bound(sorted, values, true);
  }

  private static WithIndices first(Value x, long k, int axis, boolean largest) {
    if (k < 0 || k > x.extent(axis))
      throw Checks.mismatch("Axis " + axis + " does not have " + k + " elements", x);
    try (var _ = Scope.open()) {
      Value keys = toKeys(ShapeOps.moveAxis(x, axis, -1));
      long[] shape = Extents.with(keys.shape(), x.rank() - 1, k);
      Value positions = Results.computed(x.device(), I64, shape, _ -> {});
      Consumer<DeviceArray<Object>> fill =
          best ->
              keys.withVector(
                  vector -> {
                    long rows = best.length() / k;
                    DeviceArray<Object> matrix = vector.reshape(rows, keys.extent(-1));
                    DeviceArray<?> columns = positions.array().reshape(rows, k);
                    if (largest) TopK.largest(matrix, best.reshape(rows, k), columns);
                    else TopK.smallest(matrix, best.reshape(rows, k), columns);
                  });
      Value values = fromKeys(Results.computed(x.device(), keys.type(), shape, fill), x.type());
      Value best = ShapeOps.moveAxis(values, -1, axis);
      Value places = ShapeOps.moveAxis(positions, -1, axis);
      Autograd.addRule(best, rule -> defineChoiceRule(rule, x, places, axis));
      return new WithIndices(best.keep(), places.keep());
    }
  }

  private static Value bound(Value sorted, Value values, boolean upper) {
    Checks.requireSameDevice(sorted, values);
    Checks.requireRank("A search", sorted, 1);
    ElementType type = sorted.type().promote(values.type());
    return Results.scoped(
        () -> {
          // Zeros in the table that are all 0.0 come before neither zero, and all -0.0 after
          // neither.
          Value promoted = sorted.as(type);
          Value table =
              toKeys(
                  upper && !type.isExact()
                      ? withOneZero(promoted.negate()).negate()
                      : withOneZero(promoted));
          Value keys = toKeys(values.as(type));
          return Results.computed(
              sorted.device(),
              I64,
              values.shape(),
              positions ->
                  table.withVector(
                      in -> keys.withVector(sought -> search(in, sought, positions, upper))));
        });
  }

  private static <K> void search(
      DeviceArray<K> table, DeviceArray<K> keys, DeviceArray<?> positions, boolean upper) {
    if (upper) BinarySearch.upperBounds(table, keys, positions, SortDirection.ASCENDING);
    else BinarySearch.lowerBounds(table, keys, positions, SortDirection.ASCENDING);
  }

  private static ElementType positionType(long length) {
    return length <= Integer.MAX_VALUE ? I32 : I64;
  }

  /** The primitives put -0.0 before 0.0, where NumPy takes them as equal. */
  private static Value withOneZero(Value x) {
    return x.type().isExact() ? x : x.add(0);
  }

  /** A new tensor that the primitives, which take integers as signed, put in the same order. */
  private static Value toKeys(Value x) {
    Checks.require(Domain.REALS, "Sorting", x);
    ElementType signed = ElementType.of(x.type().storage());
    return x.type().isUnsigned()
        ? flipSign(x.cast(signed))
        : Autograd.ignoring(x.device(), () -> x.cast(signed));
  }

  private static Value fromKeys(Value keys, ElementType type) {
    return (type.isUnsigned() ? flipSign(keys) : keys).as(type);
  }

  private static Value flipSign(Value x) {
    return x.xor(CreationOps.constant(x.device(), x.type(), x.type().extreme(false)));
  }

  private static void defineSortRule(Rule rule, Value input, int axis, SortDirection direction) {
    if (!rule.needs(input)) return;
    Value x = rule.save(input);
    rule.propagate(
        input,
        g -> {
          Value order = argSort(x, axis, direction);
          return Scatter.sums(g, IndexOps.alongAxis(x, order, axis), x.shape());
        });
  }

  /** For a result that has the elements of {@code x} at these positions along an axis. */
  private static void defineChoiceRule(Rule rule, Value x, Value positions, int axis) {
    if (!rule.needs(x)) return;
    try (Value places = Results.scoped(() -> IndexOps.alongAxis(x, positions, axis))) {
      ShapeRules.gather(rule, x, places);
    }
  }
}
