package dev.weft.image;

import static dev.weft.tensor.ScalarType.F64;

import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.image.HomographyOptions.Method;
import dev.weft.image.Matrix3.Point;
import dev.weft.tensor.Gradients;
import dev.weft.tensor.Shapes;
import dev.weft.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The projective map between two views of a plane, from pairs of points of which many are false.
 */
public final class Homography {
  private static final int MAX_PAIRS = 1 << 24;
  private static final int MAX_ROUNDS = 10;

  /** With Gaussian noise, a squared error passes m times their median with the chance 2^-m. */
  private static final double MEDIANS_TO_OUTLIERS = 10;

  /** The squared error that rounding to f32 can cause among a few thousand pixels. */
  private static final double ROUNDING = 1e-6;

  private final PlaneTransform transform;
  private final Tensor inliers;
  private final int inlierCount;

  private Homography(PlaneTransform transform, Tensor inliers, int inlierCount) {
    this.transform = transform;
    this.inliers = inliers;
    this.inlierCount = inlierCount;
  }

  /**
   * Tries maps through random pairs on the device, and fits the best one to its inliers by weighted
   * least squares. It waits for the device. Any four pairs fit some map, so look at {@link
   * #inlierCount}.
   *
   * @param from rows (x, y)
   * @param to their partners
   * @return nothing if no trial fixes a map, as with fewer than four pairs or points on one line
   */
  public static Optional<Homography> fit(Tensor from, Tensor to, HomographyOptions options) {
    Checks.sameDevice(from, to);
    for (Tensor points : List.of(from, to)) {
      if (points.rank() != 2
          || points.extent(1) != 2
          || points.extent(0) != from.extent(0)
          || points.type().isComplex())
        throw Checks.mismatch("This takes two equal numbers of real rows (x, y)", from, to);
    }
    Checks.within("number of pairs", from.extent(0), 0, MAX_PAIRS);
    if (from.extent(0) < Trials.SAMPLE) return Optional.empty();
    return Gradients.ignoring(
        from.device(),
        () -> {
          try (var _ = Scope.open()) {
            return fit(Shapes.concatenate(1, from.cast(F64), to.cast(F64)), options);
          }
        });
  }

  private static Optional<Homography> fit(Tensor rows, HomographyOptions options) {
    int count = (int) rows.extent(0);
    Trials.Winner winner = new Trials((F64Array) rows.array(), count).best(options);
    double reach =
        options.method == Method.RANSAC
            ? options.tolerance * options.tolerance
            : Math.clamp(MEDIANS_TO_OUTLIERS * winner.cost(), ROUNDING, Double.MAX_VALUE);
    List<PointPair> pairs = pairs(rows.toDoubleArray());
    Matrix3 matrix = winner.matrix();
    List<PointPair> close = within(reach, matrix, pairs);
    if (close.size() < Trials.SAMPLE) return Optional.empty();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Matrix3 refined = Refinement.of(matrix, close);
      List<PointPair> next = within(reach, refined, pairs);
      if (next.size() < Trials.SAMPLE || refined.determinant() == 0) break;
      matrix = refined;
      if (next.equals(close)) break;
      close = next;
    }
    boolean[] inliers = new boolean[count];
    for (int i = 0; i < count; i++) inliers[i] = pairs.get(i).error(matrix) <= reach;
    PlaneTransform transform =
        new PlaneTransform(matrix.i() == 0 ? matrix : matrix.scaled(1 / matrix.i()));
    return Optional.of(
        new Homography(transform, Tensor.of(rows.device(), inliers).keep(), close.size()));
  }

  private static List<PointPair> pairs(double[] rows) {
    return IntStream.iterate(0, i -> i < rows.length, i -> i + 4)
        .mapToObj(
            i ->
                new PointPair(new Point(rows[i], rows[i + 1]), new Point(rows[i + 2], rows[i + 3])))
        .toList();
  }

  private static List<PointPair> within(double reach, Matrix3 matrix, List<PointPair> pairs) {
    return pairs.stream().filter(pair -> pair.error(matrix) <= reach).toList();
  }

  /** The map from the first points to their partners. */
  public PlaneTransform transform() {
    return transform;
  }

  /** For each pair, whether it agrees with the map. */
  public Tensor inliers() {
    return inliers;
  }

  /** How many pairs agree with the map. */
  public int inlierCount() {
    return inlierCount;
  }
}
