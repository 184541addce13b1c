package dev.weft.tensor.internal.statistics;

import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Fn;
import dev.weft.I64Array;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.BinarySearch;
import dev.weft.parallel.Histogram;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.IndexedSums;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.ops.WeightTables;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Counts and sums of weights in bins. */
public final class Histograms {
  /** Sums of weights are spread over about this many places, so that few atomic adds collide. */
  private static final int PLACES = 1 << 14;

  private Histograms() {}

  public static Value bincount(Value x, @Nullable Value weights, int minLength) {
    if (!x.type().isExact()) throw Checks.mismatch("bincount takes integers", x);
    if (minLength < 0)
      throw new IllegalArgumentException("The least length " + minLength + " is negative");
    return Results.scoped(
        () -> {
          long greatest = -1;
          if (x.size() > 0) {
            // As unsigned, a negative number is greater than all others.
            greatest = x.as(I64).as(ElementType.U64).max().as(I64).longValue();
            if (greatest < 0 || greatest >= Integer.MAX_VALUE)
              throw Checks.mismatch(
                  "bincount takes integers from 0 up to 2^31 - 2, but one is " + greatest, x);
          }
          return count(x, weights, Math.max(minLength, (int) greatest + 1), value -> (int) value);
        });
  }

  public static Value even(Value x, @Nullable Value weights, int bins, double low, double high) {
    double step = (high - low) / bins;
    double scale = bins / (high - low);
    if (bins < 1 || !(step > 0 && Double.isFinite(step * scale)))
      throw new IllegalArgumentException(
          "The range from " + low + " to " + high + " cannot be cut into " + bins + " bins");
    Bins binOf =
        value -> {
          if (!(value >= low && value <= high)) return -1;
          int bin = Math.min((int) ((value - low) * scale), bins - 1);
          // Rounding can put a value on the wrong side of an edge, which is that of linspace.
          if (value < low + bin * step) return bin - 1;
          return bin < bins - 1 && value >= low + (bin + 1) * step ? bin + 1 : bin;
        };
    return Results.scoped(() -> count(x, weights, bins, binOf));
  }

  public static Value between(Value x, @Nullable Value weights, Value edges) {
    Checks.requireSameDevice(x, edges);
    Checks.require(Domain.REALS, "A histogram", edges);
    if (edges.rank() != 1 || edges.size() < 2 || edges.size() > Integer.MAX_VALUE)
      throw Checks.mismatch("The edges must be a vector of 2 to 2^31 - 1 numbers", edges);
    int bins = (int) edges.size() - 1;
    return Results.scoped(
        () -> {
          DeviceArray<Double> table =
              Autograd.ignoring(x.device(), () -> rising(edges.as(F64)).array(DType.F64));
          EdgeGrid grid =
              Tuning.hasVectors(x.device())
                  ? Autograd.ignoring(x.device(), () -> EdgeGrid.of(table, x.size()))
                  : null;
          Bins binOf =
              value ->
                  value <= table.load(bins) ? Math.min(passed(table, grid, value), bins) - 1 : -1;
          return count(x, weights, bins, binOf);
        });
  }

  /** The bin of a number, or -1 for none. It is kernel code. */
  private interface Bins extends Serializable {
    int of(double value);
  }

  /** How many of the edges are not above a number. */
  private static int passed(DeviceArray<Double> edges, @Nullable EdgeGrid grid, double value) {
    return grid != null
        ? grid.upperBound(value)
        : (int) BinarySearch.upperBound(edges, value, (a, b) -> a < b);
  }

  private static Value rising(Value edges) {
    Value before = CreationOps.range(edges.device(), edges.size()).subtract(1).maximum(0);
    return UserFunctions.combine(
        IndexOps.gather(edges, before),
        edges,
        DType.F64,
        DType.F64,
        (previous, edge) -> {
          if (!(previous <= edge))
            throw new IllegalArgumentException(
                "The edges of a histogram must not fall, but " + edge + " follows " + previous);
          return edge;
        });
  }

  private static Value count(Value x, @Nullable Value weights, int bins, Bins binOf) {
    Checks.require(Domain.REALS, "A histogram", x);
    if (weights != null) return weigh(x, weights, bins, binOf);
    ElementType type = x.type();
    Fn<Object, Integer> ofElement = element -> binOf.of(type.toDouble(type.fromMemory(element)));
    return Results.computed(
        x.device(),
        I64,
        new long[] {bins},
        counts ->
            x.withVector(
                values -> Histogram.count(values, ofElement, (I64Array) (DeviceArray<?>) counts)));
  }

  private static Value weigh(Value x, Value weights, int bins, Bins binOf) {
    Checks.requireSameDevice(x, weights);
    if (!Arrays.equals(x.shape(), weights.shape()))
      throw Checks.mismatch("The numbers and their weights must have one shape", x, weights);
    // Each copy of the bins has one more at its start, for the numbers that are in none.
    long width = bins + 1L;

    Value bin = UserFunctions.map(x.as(F64), DType.F64, DType.I64, value -> binOf.of(value) + 1L);
    // A gradient reads the bins later, when a table of edges is closed.
    if (Autograd.tracks(weights)) bin.eval();
    Value wide = weights.as(weights.type().promote(F64));
    Value sums =
        WeightTables.suit(wide) ? WeightTables.of(wide, bin, width) : byAtomics(wide, bin, width);
    Value own = Views.narrow(sums, 1, 1, bins);
    return own.sum(0).as(weights.type().fractional());
  }

  private static Value byAtomics(Value weights, Value bin, long width) {
    long copies = Long.highestOneBit(Math.max(1, Math.min(PLACES, bin.size()) / width));
    Value copy =
        UserFunctions.generate(
            bin.device(), DType.I64, i -> (i & (copies - 1)) * width, bin.shape());
    return IndexedSums.of(weights, bin.add(copy), new long[] {copies, width});
  }
}
