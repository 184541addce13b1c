package dev.weft.tensor.internal.sorting;

import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.Histogram;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.WithKeys;
import java.util.Optional;

/**
 * Integers that lie so close together that a table with a place for each replaces their sort.
 * Results and temporaries are in the caller's scope.
 */
@Unchecked
record IntegerRange(ElementType type, long least, int length) {
  /** Fewer are sorted in one launch. */
  private static final int MIN_SIZE = 4096;

  /** It waits for the device. */
  static Optional<IntegerRange> of(Value x) {
    if (!x.type().isInteger() || x.size() <= MIN_SIZE) return Optional.empty();
    long[] ends =
        ((I64Array) ShapeOps.stack(0, x.min(), x.max()).as(I64).array(DType.I64)).toArray();
    // As unsigned numbers, both the span and the way back to the elements are right despite
    // overflow.
    long span = ends[1] - ends[0];
    return span >= 0 && span < Math.min(2 * x.size(), Integer.MAX_VALUE)
        ? Optional.of(new IntegerRange(x.type(), ends[0], (int) span + 1))
        : Optional.empty();
  }

  Value unique(Value x) {
    // A core counts in a table of its own, and so needs no atomics.
    if (Tuning.hasVectors(x.device())) return numbers(IndexOps.nonZero(table(x)));
    I32Array bits = I32Array.zeros(x.device(), Math.ceilDiv(length, Integer.SIZE));
    x.withVector(
        numbers ->
            numbers
                .device()
                .forEachLong(numbers.length(), i -> mark(bits, place(numbers.load(i)))));
    Value present =
        UserFunctions.generate(x.device(), DType.I32, i -> (bits.get(i >> 5) >>> i) & 1, length);
    return numbers(IndexOps.nonZero(present));
  }

  WithKeys counts(Value x) {
    Value table = table(x);
    Value places = IndexOps.nonZero(table);
    return new WithKeys(numbers(places), IndexOps.gather(table, places).eval());
  }

  private Value table(Value x) {
    return Results.computed(
        x.device(),
        I64,
        new long[] {length},
        counts ->
            x.withVector(
                numbers ->
                    Histogram.count(
                        numbers, number -> place(number), (I64Array) (DeviceArray<?>) counts)));
  }

  /** Looking first spares the atomics of a frequent number, which would queue. */
  private void mark(I32Array bits, int place) {
    // Only a write by another thread since the search for the ends gives a place outside.
    if (place < 0 || place >= length) return;
    if (((bits.getOpaque(place >> 5) >>> place) & 1) == 0) bits.atomicOr(place >> 5, 1 << place);
  }

  private int place(Object element) {
    return (int) ((Long) I64.convert(type, type.fromMemory(element)) - least);
  }

  private Value numbers(Value places) {
    return places.add(least).as(type).eval();
  }
}
