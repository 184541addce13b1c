package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Fn;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.internal.scan.Accumulation;
import dev.weft.parallel.internal.scan.Compaction;
import dev.weft.parallel.internal.scan.PlainAlgebra;
import dev.weft.parallel.internal.scan.Schedule;
import dev.weft.parallel.internal.scan.Schedule.PrefixSink;
import java.util.List;
import java.util.Objects;

/**
 * Selections that keep the order of the elements.
 *
 * <p>The one element of {@code count} gets the number of chosen elements. Those that do not fit the
 * output are counted but not stored, and the rest of a longer output is left as it is. Outputs must
 * not overlap inputs. Every method throws {@link IllegalArgumentException} if types, lengths or
 * devices do not match.
 */
@Unchecked
public final class Select {
  private static final Accumulation<Long, Long> COUNTING =
      Accumulation.in(PlainAlgebra.sum(DType.I64)).commuting();

  private Select() {}

  /** Copies the elements that pass a test. */
  public static <T> void where(
      Input<T> input, Fn<T, Boolean> test, DeviceArray<T> output, I64Array count) {
    Objects.requireNonNull(test);
    whereIndex(input, i -> test.apply(input.get(i)), output, count);
  }

  /** Copies the elements whose indices pass a test, such as one that reads an array of flags. */
  public static <T> void whereIndex(
      Input<T> input, IndexFn<Boolean> test, DeviceArray<T> output, I64Array count) {
    check(input, output, count);
    Objects.requireNonNull(test);
    if (input.length() == 0) count.fill(0L);
    // Counts of one word take half the shuffles, and a tile holds twice as many.
    DType<?> counter = input.length() <= Integer.MAX_VALUE ? DType.I32 : DType.I64;
    Taped.withoutRule(
        "a selection",
        List.of(input),
        List.of(output),
        Tuning.hasVectors(count.device())
            ? () -> Compaction.run(input.length(), test, input::get, output, count)
            : () -> compact(counter, input, test, output, count));
  }

  private static <C, T> void compact(
      DType<C> counter,
      Input<T> input,
      IndexFn<Boolean> test,
      DeviceArray<T> output,
      I64Array count) {
    Schedule.of(count.device())
        .scan(
            Accumulation.in(PlainAlgebra.sum(counter)),
            input.length(),
            i -> counter.fromLong(test.apply(i) ? 1 : 0),
            (i, chosen, before, through) -> {
              long place = counter.toLong(before);
              if (!counter.isZero(chosen) && Operands.holds(output, place))
                output.store(place, input.get(i));
              if (i == input.length() - 1) count.set(0, counter.toLong(through));
            });
  }

  /** Copies the first of each run of neighbours that are equal by {@code equals}. */
  public static <T> void unique(Input<T> input, DeviceArray<T> output, I64Array count) {
    whereIndex(input, Runs.ofEqual(input)::isFirst, output, count);
  }

  /**
   * Copies the elements that pass a test, and after them the others. Both parts keep their order.
   *
   * @param output as long as the input
   */
  public static <T> void partition(
      Input<T> input, Fn<T, Boolean> test, DeviceArray<T> output, I64Array count) {
    Objects.requireNonNull(test);
    check(input, output, count);
    Operands.requireLength("output", output.length(), input.length());
    IndexFn<Long> ones = onesWhere(i -> test.apply(input.get(i)));
    Schedule schedule = Schedule.of(count.device());
    PrefixSink<Long> sink =
        (i, chosen, before, _) -> {
          long place = chosen != 0 ? before : count.get(0) + i - before;
          // A test that reads the output can change its mind between the two passes.
          if (Operands.holds(output, place)) output.store(place, input.get(i));
        };
    Taped.withoutRule(
        "a partition",
        List.of(input),
        List.of(output),
        () -> {
          schedule.reduce(COUNTING, input.length(), ones, (_, total) -> count.set(0, total));
          schedule.scan(COUNTING, input.length(), ones, sink);
        });
  }

  private static IndexFn<Long> onesWhere(IndexFn<Boolean> test) {
    Objects.requireNonNull(test);
    return i -> test.apply(i) ? 1L : 0L;
  }

  private static <T> void check(Input<T> input, DeviceArray<T> output, I64Array count) {
    Operands.requireType("output", output.type(), input.type());
    Operands.requireLength("count", count.length(), 1);
    Operands.requireApart(List.of(input), output, count);
  }
}
