package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Fn2;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.parallel.internal.scan.Accumulation;
import dev.weft.parallel.internal.scan.Algebra;
import dev.weft.parallel.internal.scan.LaneSchedule;
import dev.weft.parallel.internal.scan.LongSegments;
import dev.weft.parallel.internal.scan.PlainAlgebra;
import dev.weft.parallel.internal.scan.Schedule;
import dev.weft.parallel.internal.scan.Tagged;
import dev.weft.parallel.internal.scan.TaggedAlgebra;
import java.util.List;
import java.util.Objects;

/**
 * Reductions of a whole sequence, of segments and of runs of equal keys.
 *
 * <p>Outputs must not overlap inputs. Every method throws {@link IllegalArgumentException} if
 * types, lengths or devices do not match.
 */
@Unchecked
public final class Reduce {
  private static final long NO_INDEX = -1;
  private static final int STRIPES = 4;

  private Reduce() {}

  /** Combines all elements into the one element of {@code result}. Of none, it is the identity. */
  public static <T> void all(Input<T> input, Monoid<T> monoid, DeviceArray<T> result) {
    Operands.requireType("monoid", monoid.type(), input.type());
    Operands.requireArray("result", result, input.type(), 1);
    Operands.requireApart(List.of(input), result);
    Schedule.TotalSink<T> sink = (_, all) -> result.store(0, all);
    Schedule schedule = Schedule.of(result.device());
    Taped.reduction(
        input,
        monoid,
        result,
        () -> schedule.reduce(monoid.accumulation(), input.length(), input::get, sink));
  }

  /**
   * Finds the first NaN, or else the first least element by {@code <}. See {@link #bestWithIndex}.
   *
   * @throws IllegalArgumentException if the elements are records
   */
  public static <T> void minWithIndex(Input<T> input, DeviceArray<T> value, I64Array index) {
    DType<T> type = input.type();
    requireNumbers(type);
    bestWithIndex(input, (a, b) -> wins(type.lessThan(a, b), a, b), type::min, value, index);
  }

  /**
   * Finds the first NaN, or else the first greatest element. See {@link #bestWithIndex}.
   *
   * @throws IllegalArgumentException if the elements are records
   */
  public static <T> void maxWithIndex(Input<T> input, DeviceArray<T> value, I64Array index) {
    DType<T> type = input.type();
    requireNumbers(type);
    bestWithIndex(input, (a, b) -> wins(type.lessThan(b, a), a, b), type::max, value, index);
  }

  /**
   * Finds the first element that no other is better than, and stores it and its index in arrays of
   * one element. For an empty input the index is -1, and the value is left as it is.
   *
   * @param better whether its first argument beats its second: a strict weak order, like {@code <}
   */
  public static <T> void bestWithIndex(
      Input<T> input, Fn2<T, T, Boolean> better, DeviceArray<T> value, I64Array index) {
    Objects.requireNonNull(better);
    bestWithIndex(input, better, (a, b) -> better.apply(b, a) ? b : a, value, index);
  }

  /** The choice gives a value that is as good as the better of two. */
  private static <T> void bestWithIndex(
      Input<T> input,
      Fn2<T, T, Boolean> better,
      Fn2<T, T, T> choice,
      DeviceArray<T> value,
      I64Array index) {
    Operands.requireArray("value", value, input.type(), 1);
    Operands.requireLength("index", index.length(), 1);
    Operands.requireApart(List.of(input), value, index);
    Taped.withoutRule(
        "a search for the best element",
        List.of(input),
        List.of(value),
        () -> best(input, better, choice, value, index));
  }

  private static <T> void best(
      Input<T> input,
      Fn2<T, T, Boolean> better,
      Fn2<T, T, T> choice,
      DeviceArray<T> value,
      I64Array index) {
    if (input.length() == 0) {
      index.fill(NO_INDEX);
      return;
    }
    if (Schedule.of(value.device()) instanceof LaneSchedule lanes) {
      Algebra<T> choosing = new PlainAlgebra<>(unrounded(input.type()), () -> input.get(0), choice);
      lanes.findBest(
          choosing,
          better,
          input.length(),
          input::get,
          (place, best) -> {
            value.store(0, best);
            index.set(0, place);
          });
      return;
    }
    // Indices are dear to carry, so each candidate is the best of several stripes, which are
    // aligned for wide loads. They may overlap, since an element that is seen twice changes
    // nothing.
    long quads = input.length() / STRIPES / 4;
    Schedule.of(value.device())
        .reduce(
            Accumulation.in(candidates(input, better)),
            input.length() - (STRIPES - 1) * 4 * quads,
            i -> bestOfStripes(input, better, i, 4 * quads),
            (_, best) -> {
              value.store(0, best.value());
              index.set(0, best.tag());
            });
  }

  /**
   * Combines the elements from {@code offsets[s]} up to {@code offsets[s + 1]} into {@code
   * results[s]}. An empty segment gives the identity.
   *
   * @param offsets i32 or i64, one more than there are results. They are clamped to the input. If
   *     they decrease the results are unspecified, but no other memory is touched
   */
  public static <T> void segmented(
      Input<T> input, Input<?> offsets, Monoid<T> monoid, DeviceArray<T> results) {
    Operands.requireType("monoid", monoid.type(), input.type());
    Operands.requireOffsets(offsets.type(), offsets.length());
    Operands.requireArray("results", results, input.type(), offsets.length() - 1);
    Operands.requireApart(List.of(input, offsets), results);
    Taped.withoutRule(
        "Reduce.segmented",
        List.of(monoid.appliedTo(input)),
        List.of(results),
        () -> inSegments(input, offsets, monoid, results));
  }

  private static <T, O> void inSegments(
      Input<T> input, Input<O> offsets, Monoid<T> monoid, DeviceArray<T> results) {
    Device device = results.device();
    IndexFn<Long> clamped =
        s -> Math.max(0, Math.min(offsets.type().toLong(offsets.get(s)), input.length()));
    Schedule.TotalSink<T> store = (s, total) -> results.store(s, total);
    LongSegments direct = new LongSegments(device, input.length(), results.length(), clamped);
    if (direct.suits()) {
      direct.reduce(monoid.accumulation(), input::get, store);
      return;
    }
    if (Schedule.of(device) instanceof LaneSchedule lanes
        && lanes.suitsSegments(input.length(), results.length())) {
      lanes.reduceSegments(
          monoid.accumulation(), input.length(), results.length(), clamped, input::get, store);
      return;
    }
    results.fill(monoid.identity());
    try (Segments<?> segments = Segments.allocate(device, offsets, input.length())) {
      Runs.Sink<T> sink =
          (_, lastIndex, total) -> {
            long segment = segments.holding(lastIndex);
            if (segment >= 0) results.store(segment, total);
          };
      segments.markRuns().reduce(device, input, monoid, sink);
    }
  }

  /**
   * Combines the values of each run of neighbouring keys that are equal by {@code equals}, and
   * stores the runs' keys and results in order. Runs that do not fit are counted but not stored.
   *
   * @param results as long as {@code runKeys}
   * @param count one element, which gets the number of runs
   */
  public static <K, T> void byKey(
      Input<K> keys,
      Input<T> values,
      Monoid<T> monoid,
      DeviceArray<K> runKeys,
      DeviceArray<T> results,
      I64Array count) {
    Operands.requireLength("values", values.length(), keys.length());
    Operands.requireType("monoid", monoid.type(), values.type());
    Operands.requireType("runs' keys", runKeys.type(), keys.type());
    Operands.requireArray("runs' results", results, values.type(), runKeys.length());
    Operands.requireLength("count", count.length(), 1);
    Operands.requireApart(List.of(keys, values), runKeys, results, count);
    if (keys.length() == 0) count.fill(0L);
    Runs.Sink<T> sink =
        (run, lastIndex, total) -> {
          if (Operands.holds(results, run)) {
            runKeys.store(run, keys.get(lastIndex));
            results.store(run, total);
          }
          if (lastIndex == keys.length() - 1) count.set(0, run + 1);
        };
    Taped.withoutRule(
        "Reduce.byKey",
        List.of(keys, monoid.appliedTo(values)),
        List.of(results, runKeys),
        () -> Runs.ofEqual(keys).reduce(count.device(), values, monoid, sink));
  }

  /** Stores the key and the length of each run of equal neighbours. See {@link #byKey}. */
  public static <K> void runLengths(
      Input<K> keys, DeviceArray<K> runKeys, I64Array lengths, I64Array count) {
    Input<Long> ones = Input.of(DType.I64, keys.length(), _ -> 1L);
    byKey(keys, ones, Monoid.sum(DType.I64), runKeys, lengths, count);
  }

  /** A function's 16-bit floats can have more digits than their type would store. */
  @SuppressWarnings("unchecked") // Every floating-point type but f64 computes with Float.
  private static <T> DType<T> unrounded(DType<T> type) {
    return type.isFloatingPoint() && type.bytes() < Float.BYTES ? (DType<T>) DType.F32 : type;
  }

  private static <T> Tagged<T> bestOfStripes(
      Input<T> input, Fn2<T, T, Boolean> better, long first, long step) {
    T best = input.get(first);
    int stripe = 0;
    for (int k = 1; k < STRIPES; k++) {
      Kernels.unroll();
      T next = input.get(first + k * step);
      boolean wins = better.apply(next, best);
      best = wins ? next : best;
      stripe = wins ? k : stripe;
    }
    return new Tagged<>(first + stripe * step, best);
  }

  /** Elements with their indices. One without an index loses to all, so any value can fill it. */
  private static <T> Algebra<Tagged<T>> candidates(Input<T> input, Fn2<T, T, Boolean> better) {
    return new TaggedAlgebra<>(
        new PlainAlgebra<>(input.type(), () -> input.get(0), (a, _) -> a),
        NO_INDEX,
        (a, b) -> {
          // Of two that are equally good, the lower index wins. No index is the highest unsigned.
          boolean lower = Long.compareUnsigned(b.tag(), a.tag()) < 0;
          boolean beats =
              better.apply(lower ? a.value() : b.value(), lower ? b.value() : a.value());
          boolean exists = (lower ? a.tag() : b.tag()) != NO_INDEX;
          boolean later = lower != (beats && exists);
          return new Tagged<>(later ? b.tag() : a.tag(), later ? b.value() : a.value());
        });
  }

  private static void requireNumbers(DType<?> type) {
    if (!Operands.isNumber(type))
      throw new IllegalArgumentException(
          "Records of " + type + " have no order. Pass one to bestWithIndex");
  }

  @SuppressWarnings("ShortCircuitBoolean") // Loads do not move across branches to wait together.
  private static boolean wins(boolean asNumber, Object a, Object b) {
    return asNumber | (isNaN(a) & !isNaN(b));
  }

  private static boolean isNaN(Object number) {
    return number instanceof Float single
        ? Float.isNaN(single)
        : number instanceof Double wide && Double.isNaN(wide);
  }
}
