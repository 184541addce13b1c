package dev.weft.tensor.internal.statistics;

import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.HostData;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.sorting.SortOps;
import java.lang.foreign.MemorySegment;
import java.util.stream.DoubleStream;

/** Quantiles, which are interpolated linearly between the elements of one sort. */
public enum Quantiles {
  /** Any NaN gives NaN. */
  OF_ALL,
  SKIPPING_NAN;

  public Value one(Value x, double fraction, int... axes) {
    requireFraction(fraction);
    return Results.scoped(() -> at(x, CreationOps.full(x.device(), F64, fraction), axes).eval());
  }

  public Value several(Value x, double[] fractions, int... axes) {
    DoubleStream.of(fractions).forEach(Quantiles::requireFraction);
    long[] shape = {fractions.length};
    return Results.scoped(
        () -> {
          Value each = HostData.upload(x.device(), F64, MemorySegment.ofArray(fractions), shape);
          return at(x, each, axes).eval();
        });
  }

  /** The fractions are a number, or a vector whose axis comes first in the result. */
  private Value at(Value x, Value fractions, int[] axes) {
    int[] reduced = Checks.axes(x, axes);
    Checks.requireElements(x, reduced);
    // NaNs are sorted last.
    Value sorted = SortOps.sort(Views.gatheredLast(x, reduced), -1);
    Value end = CreationOps.full(x.device(), I64, sorted.extent(-1) - 1);
    Value last =
        this == OF_ALL ? end : end.subtract(sorted.isNaN().sum(-1).expandDims(-1)).maximum(0);
    Value place = fractions.multiply(last);
    Value below = place.cast(I64);
    Value weight = place.subtract(below);
    Value low = elements(sorted, below);
    Value high = elements(sorted, below.add(1).minimum(last));
    // The clamp undoes rounding, which could take the result past two equal ends.
    Value between =
        ElementwiseOps.clamp(
            low.multiply(weight.negate().add(1)).add(high.multiply(weight)), low, high);
    Value value = ElementwiseOps.where(weight.greater(0), between, low);
    Value greatest = elements(sorted, last);
    Value result =
        ElementwiseOps.where(greatest.isNaN(), greatest, value).as(x.type().fractional());
    return fractions.rank() == 0 ? result.squeeze(-1) : ShapeOps.moveAxis(result, -1, 0);
  }

  private static Value elements(Value sorted, Value places) {
    return IndexOps.gather(sorted, IndexOps.inLines(sorted, sorted.rank() - 1, places)).as(F64);
  }

  private static void requireFraction(double fraction) {
    if (!(fraction >= 0 && fraction <= 1))
      throw new IllegalArgumentException("The fraction " + fraction + " is not from 0 to 1");
  }
}
