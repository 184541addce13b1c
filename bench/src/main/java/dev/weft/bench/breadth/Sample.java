package dev.weft.bench.breadth;

import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Indexing;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A result's number of elements, and those at the places that breadth.py also reads. */
record Sample(long size, List<Double> values) {
  private static final int PLACES = 256;

  /** Four standard errors of the difference between two samples' means. */
  private static final double CHANCE = 4 * Math.sqrt(2.0 / PLACES);

  /** What two right results have in common. */
  enum Match {
    VALUES,
    /** For factors whose signs are free. */
    MAGNITUDES,
    /** The mean and the root mean square, for random numbers and for a free order. */
    MOMENTS
  }

  static Sample of(Tensor result) {
    long size = result.size();
    if (size == 0) return new Sample(0, List.of());
    long[] places =
        IntStream.range(0, PLACES).mapToLong(i -> (long) (Operand.unit(i, 0) * size)).toArray();
    Tensor taken = Indexing.take(result.flatten(), Tensor.of(result.device(), places, PLACES), 0);
    if (taken.type().isComplex()) taken = Elementwise.real(taken).add(Elementwise.imaginary(taken));
    return new Sample(
        size, Arrays.stream(taken.cast(ScalarType.F64).toDoubleArray()).boxed().toList());
  }

  /** From the size and the values, with spaces between them. */
  static Sample parse(String text) {
    List<Double> numbers = Arrays.stream(text.split(" ")).map(Double::valueOf).toList();
    return new Sample(numbers.getFirst().longValue(), numbers.subList(1, numbers.size()));
  }

  /** A NaN agrees with nothing. */
  boolean agrees(Sample other, Match match, double tolerance) {
    if (size != other.size) return false;
    double scale = other.rootMeanSquare();
    if (match == Match.MOMENTS) {
      return Math.abs(mean() - other.mean()) <= CHANCE * scale
          && Math.abs(rootMeanSquare() - scale) <= CHANCE * scale;
    }
    double squares = 0;
    for (int i = 0; i < values.size(); i++) {
      double a = values.get(i);
      double b = other.values.get(i);
      squares += Math.pow(match == Match.MAGNITUDES ? Math.abs(a) - Math.abs(b) : a - b, 2);
    }
    return Math.sqrt(squares / PLACES) <= tolerance * scale;
  }

  private double mean() {
    return values.stream().mapToDouble(value -> value).sum() / PLACES;
  }

  private double rootMeanSquare() {
    return Math.sqrt(values.stream().mapToDouble(value -> value * value).sum() / PLACES);
  }
}
