package dev.weft.tensor.internal.sorting;

import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.DType;
import dev.weft.Device;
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
    return of(x, x.size(), 2);
  }

  /** The range of a set in which a CPU looks numbers up, if it is worth a bit for each place. */
  static Optional<IntegerRange> ofSet(Value set, long numbers) {
    return Tuning.hasVectors(set.device())
        ? of(set, set.size() + numbers, Integer.SIZE)
        : Optional.empty();
  }

  private static Optional<IntegerRange> of(Value x, long work, int placesEach) {
    if (!x.type().isInteger() || work <= MIN_SIZE) return Optional.empty();
    long[] ends =
        ((I64Array) ShapeOps.stack(0, x.min(), x.max()).as(I64).array(DType.I64)).toArray();
    // As unsigned numbers, both the span and the way back to the elements are right despite
    // overflow.
    long span = ends[1] - ends[0];
    return span >= 0 && span < Math.min(placesEach * work, Integer.MAX_VALUE)
        ? Optional.of(new IntegerRange(x.type(), ends[0], (int) span + 1))
        : Optional.empty();
  }

  Value unique(Value x) {
    I32Array bits = bitsOf(x);
    Value present =
        UserFunctions.generate(x.device(), DType.I32, i -> (bits.get(i >> 5) >>> i) & 1, length);
    return numbers(IndexOps.nonZero(present));
  }

  /** Stores 1 for each number that is in the set, and 0 for the others. */
  @SuppressWarnings("ShortCircuitBoolean") // Lanes take no branch.
  void test(Value set, DeviceArray<Object> numbers, DeviceArray<Object> found) {
    I32Array bits = bitsOf(set);
    found
        .device()
        .forEachLong(
            found.length(),
            i -> {
              long offset = offset(numbers.load(i));
              boolean inside = offset >= 0 & offset < length;
              int place = inside ? (int) offset : 0;
              found.store(i, (byte) ((bits.get(place >> 5) >>> place) & (inside ? 1 : 0)));
            });
  }

  WithKeys counts(Value x) {
    Value table =
        Results.computed(
            x.device(),
            I64,
            new long[] {length},
            counts ->
                x.withVector(
                    numbers ->
                        Histogram.count(
                            numbers, number -> place(number), (I64Array) (DeviceArray<?>) counts)));
    Value places = IndexOps.nonZero(table);
    return new WithKeys(numbers(places), IndexOps.gather(table, places).eval());
  }

  private I32Array bitsOf(Value x) {
    Device device = x.device();
    I32Array bits = I32Array.zeros(device, Math.ceilDiv(length, Integer.SIZE));
    x.withVector(
        numbers -> {
          if (Tuning.hasVectors(device)) device.forEach(1, _ -> markAlone(bits, numbers));
          else device.forEachLong(numbers.length(), i -> mark(bits, place(numbers.load(i))));
        });
    return bits;
  }

  /** One core without atomics is faster than many that pass the table's cache lines around. */
  private void markAlone(I32Array bits, DeviceArray<Object> numbers) {
    for (long i = 0; i < numbers.length(); i++) {
      int place = place(numbers.load(i));
      if (place >= 0 && place < length) bits.set(place >> 5, bits.get(place >> 5) | (1 << place));
    }
  }

  /** Looking first spares the atomics of a frequent number, which would queue. */
  private void mark(I32Array bits, int place) {
    // Only a write by another thread since the search for the ends gives a place outside.
    if (place < 0 || place >= length) return;
    if (((bits.getOpaque(place >> 5) >>> place) & 1) == 0) bits.atomicOr(place >> 5, 1 << place);
  }

  private int place(Object element) {
    return (int) offset(element);
  }

  private long offset(Object element) {
    return (Long) I64.convert(type, type.fromMemory(element)) - least;
  }

  private Value numbers(Value places) {
    return places.add(least).as(type).eval();
  }
}
