package dev.weft.image;

import static dev.weft.tensor.ScalarType.I64;

import dev.weft.image.internal.matching.Nearest;
import dev.weft.image.internal.pixels.Checks;
import dev.weft.image.internal.pixels.Images;
import dev.weft.tensor.Gradients;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;
import java.util.List;

/**
 * The nearest points of each query, exactly as measuring every distance gives them. Both tensors
 * belong to the scope of the call that found them.
 */
public final class Neighbours {
  /** The distances that are in memory at once, unless one query has more. */
  private static final int TABLE_SIZE = 1 << 25;

  private final Tensor distances;
  private final Tensor indices;

  private Neighbours(Nearest found) {
    distances = found.distances();
    indices = found.indices();
  }

  /**
   * The k nearest, from the nearest on. Of equally near points the first comes first, and a
   * distance that is NaN comes last.
   *
   * @param queries {@code [batch..., length]}
   * @param points {@code [count, length]}, with at least k rows
   */
  public static Neighbours of(Tensor queries, Tensor points, int k, Distance distance) {
    return of(queries, points, k, distance, TABLE_SIZE);
  }

  static Neighbours of(Tensor queries, Tensor points, int k, Distance distance, int tableSize) {
    requireComparable(queries, points, distance);
    Checks.within("number of neighbours", k, 1, points.extent(0));
    Nearest found =
        Gradients.ignoring(
            points.device(),
            () -> Nearest.searchAtAnyScale(queries, points, k, distance, tableSize));
    Images.refuseGradient(found.distances(), "nearest neighbours", List.of(queries, points));
    return new Neighbours(found);
  }

  private static void requireComparable(Tensor queries, Tensor points, Distance distance) {
    Checks.sameDevice(queries, points);
    if (points.rank() != 2 || queries.rank() < 1 || queries.extent(-1) != points.extent(1))
      throw Checks.mismatch("This takes [..., length] and [count, length]", queries, points);
    if (points.extent(1) < 1 || points.extent(1) > 1 << 24 || points.extent(0) > Integer.MAX_VALUE)
      throw Checks.mismatch("There are fewer than 2^31 points, of 1 to 2^24 elements", points);
    if (queries.type().isComplex() || points.type().isComplex())
      throw Checks.mismatch("Distances are between real vectors", queries, points);
    if (distance == Distance.HAMMING
        && (queries.type() != points.type() || points.type().isFloatingPoint()))
      throw Checks.mismatch("Hamming's distance takes one type of integers", queries, points);
  }

  /**
   * The i64 pairs of a row of a and a row of b that are each other's nearest, in a's order. It
   * waits for their count.
   *
   * @param ratio from 0 to 1. A pair's distance must be less than this share of that to b's second
   *     nearest row, and about 0.8 drops most false pairs. It is squared for squared distances
   * @return {@code [pairs, 2]}, with the number of a's row and then of b's
   */
  public static Tensor matches(Tensor a, Tensor b, Distance distance, double ratio) {
    requireComparable(a, b, distance);
    if (a.rank() != 2) throw Checks.mismatch("This takes two matrices", a, b);
    if (!(ratio > 0 && ratio <= 1))
      throw new IllegalArgumentException("The ratio is above 0 and at most 1, not " + ratio);
    if (a.extent(0) == 0 || b.extent(0) == 0) return Tensors.zeros(a.device(), I64, 0, 2);
    double share = distance == Distance.SQUARED_EUCLIDEAN ? ratio * ratio : ratio;
    return Images.withoutGradient(
        "matches", List.of(a, b), () -> Nearest.mutual(a, b, distance, share, TABLE_SIZE));
  }

  /** The distances {@code [batch..., k]}. */
  public Tensor distances() {
    return distances;
  }

  /** The i64 rows of the points, in the same shape. */
  public Tensor indices() {
    return indices;
  }
}
