package dev.weft.gnn;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.gnn.Pattern.Derived;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Shapes;
import dev.weft.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Element-wise work on sparse tensors. Temporaries are in the current scope. */
final class Arithmetic {
  private Arithmetic() {}

  static SparseTensor add(SparseTensor a, SparseTensor b) {
    checkAlike("add", a, b);
    if (a.pattern().equals(b.pattern())) {
      ScalarType type = commonType(List.of(a, b));
      return Structure.summed(
          a.withValues(Operands.as(a.values(), type).add(Operands.as(b.values(), type))));
    }
    return Structure.summed(overlay(a.rows(), a.columns(), List.of(a, b), 0, 0));
  }

  static SparseTensor multiply(SparseTensor a, SparseTensor b) {
    checkAlike("multiply", a, b);
    ScalarType type = commonType(List.of(a, b));
    SparseTensor left = Structure.summed(a.cast(type));
    SparseTensor right = Structure.summed(b.cast(type));
    I32Array partners = Patterns.match(left.pattern(), right.pattern());
    I32Array shared = Ints.where(a.device(), partners.length(), i -> partners.get(i) >= 0);
    Derived both = Patterns.selectEntries(left.pattern(), shared, a.rows(), a.columns());
    Tensor others = Operands.take(right.values(), Ints.take(partners, both.sources()));
    return new SparseTensor(
        both.pattern(), Operands.take(left.values(), both.sources()).multiply(others));
  }

  /**
   * The entries of all the parts in one matrix.
   *
   * @param down 1 if each part starts below the one before it, and otherwise 0
   * @param across likewise, to its right
   */
  static SparseTensor overlay(
      long rows, long columns, List<SparseTensor> parts, int down, int across) {
    Pattern.checkShape(rows, columns);
    Device device = parts.getFirst().device();
    long entries = parts.stream().mapToLong(SparseTensor::entries).sum();
    I64Array places = I64Array.uninitialized(device, Pattern.checkEntries(entries));
    long done = 0;
    long corner = 0;
    for (SparseTensor part : parts) {
      Operands.checkDevice("A part", part.device(), device);
      I32Array rowIndices = part.pattern().rowIndices();
      I32Array columnIndices = part.pattern().columnIndices;
      long first = done;
      long shift = corner;
      device.forEach(
          part.entries(),
          i ->
              places.set(
                  first + i, shift + Patterns.place(rowIndices.get(i), columnIndices.get(i))));
      done += part.entries();
      corner += Patterns.place((long) down * part.rows(), (long) across * part.columns());
    }
    Derived sorted =
        Patterns.sorted(device, (int) rows, (int) columns, entries, i -> places.get(i));
    return SparseTensor.of(sorted, joinValues(parts, 0));
  }

  /** The values of all the parts along an axis, or null if none has any. */
  static @Nullable Tensor joinValues(List<SparseTensor> parts, int axis) {
    if (parts.stream().noneMatch(SparseTensor::hasValues)) return null;
    ScalarType type = commonType(parts);
    return Shapes.concatenate(
        axis, parts.stream().map(part -> Operands.as(part.values(), type)).toArray(Tensor[]::new));
  }

  /** Absent values take the type of those that are there. */
  static ScalarType commonType(List<SparseTensor> parts) {
    return parts.stream()
        .filter(SparseTensor::hasValues)
        .map(SparseTensor::type)
        .reduce(ScalarType::promote)
        .orElse(ScalarType.F32);
  }

  static Tensor softmax(Pattern pattern, Tensor values) {
    if (!values.type().isFloatingPoint())
      throw new IllegalArgumentException("softmax needs floats, not " + values.type());
    Tensor wide = Operands.as(values, values.type().promote(ScalarType.F32));
    I32Array rows = pattern.rowIndices();
    Tensor peaks = Products.aggregate(pattern.entriesByRow(), wide, Aggregation.MAX);
    Tensor powers = wide.subtract(Operands.take(peaks, rows)).exp();
    Tensor totals = Products.aggregate(pattern.entriesByRow(), powers, Aggregation.SUM);
    return Operands.as(powers.divide(Operands.take(totals, rows)), values.type());
  }

  private static void checkAlike(String verb, SparseTensor a, SparseTensor b) {
    if (!Arrays.equals(a.shape(), b.shape()) || !a.device().equals(b.device()))
      throw new IllegalArgumentException("Cannot " + verb + " the " + a + " and the " + b);
  }
}
