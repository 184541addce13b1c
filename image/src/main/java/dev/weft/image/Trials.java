package dev.weft.image;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.F64Array;
import dev.weft.RecordArray;
import dev.weft.Scope;
import dev.weft.image.HomographyOptions.Method;
import dev.weft.image.Matrix3.Point;
import dev.weft.tensor.Indexed;
import dev.weft.tensor.Reductions;
import dev.weft.tensor.Statistics;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;

/**
 * Draws homographies through four pairs each, and scores them all against all pairs at once. The
 * caller has a scope.
 *
 * @param pairs rows of x and y, and the partner's x and y
 */
record Trials(F64Array pairs, int count) {
  static final int SAMPLE = 4;

  /** The errors that a median has in memory at once. */
  private static final int ERRORS_AT_ONCE = 1 << 24;

  /** Three points count as a line if the sine of their angle is less. */
  private static final double LEAST_SINE = 1e-6;

  private static final Matrix3 NONE = Matrix3.diagonal(0, 0, 0);

  /**
   * @param cost the capped sum or the median of the squared errors
   */
  record Winner(Matrix3 matrix, double cost) {}

  Winner best(HomographyOptions options) {
    Winner best = new Winner(NONE, Double.POSITIVE_INFINITY);
    int step =
        options.method == Method.RANSAC ? options.trials : Math.max(1, ERRORS_AT_ONCE / count);
    for (int first = 0; first < options.trials; first += step) {
      Winner next = best(options, first, Math.min(step, options.trials - first));
      if (next.cost < best.cost) best = next;
    }
    return best;
  }

  private Winner best(HomographyOptions options, int first, int trials) {
    try (var _ = Scope.open()) {
      CounterRandom random = CounterRandom.of(options.seed);
      RecordArray<Matrix3> drawn = RecordArray.uninitialized(pairs.device(), Matrix3.class, trials);
      pairs.device().forEach(trials, i -> drawn.set(i, draw(random, first + i)));
      Tensor errors =
          Tensors.generate(
              pairs.device(),
              DType.F64,
              i -> pair((int) (i % count)).error(drawn.get(i / count)),
              trials,
              count);
      Tensor costs =
          options.method == Method.RANSAC
              ? errors.minimum(options.tolerance * options.tolerance).sum(1)
              : Statistics.median(errors.minimum(Double.MAX_VALUE / 2), 1);
      Indexed least = Reductions.minWithIndex(costs, 0);
      return new Winner(drawn.get(least.indices().longValue()), least.values().doubleValue());
    }
  }

  private PointPair pair(int i) {
    return new PointPair(
        new Point(pairs.get(i, 0), pairs.get(i, 1)), new Point(pairs.get(i, 2), pairs.get(i, 3)));
  }

  /** The map through four different pairs, or zeros if they fix none. */
  private Matrix3 draw(CounterRandom random, long trial) {
    int[] chosen = new int[SAMPLE];
    // Floyd's sampling: a repeat is replaced by the one number that no earlier draw could give.
    for (int k = 0; k < SAMPLE; k++) {
      int last = count - SAMPLE + k;
      int next = (int) (random.doubleAt(SAMPLE * trial + k) * (last + 1));
      for (int j = 0; j < k; j++) next = chosen[j] == next ? last : next;
      chosen[k] = next;
    }
    PointPair a = pair(chosen[0]);
    PointPair b = pair(chosen[1]);
    PointPair c = pair(chosen[2]);
    PointPair d = pair(chosen[3]);
    Matrix3 map =
        basis(a.to(), b.to(), c.to(), d.to())
            .times(basis(a.from(), b.from(), c.from(), d.from()).adjugate());
    Matrix3 forward = map.scaled(1 / map.depth(d.from()));
    double depth = Math.min(forward.depth(a.from()), forward.depth(b.from()));
    // No two views of a plane have some of the points in front and others behind.
    return Math.min(depth, forward.depth(c.from())) > 0 ? forward : NONE;
  }

  /**
   * The map that takes the three unit vectors and their sum to four points, or zeros if three are
   * on a line.
   */
  private static Matrix3 basis(Point a, Point b, Point c, Point d) {
    Matrix3 weights = Matrix3.diagonal(area(d, b, c), area(a, d, c), area(a, b, d));
    if (area(a, b, c) == 0 || weights.a() == 0 || weights.e() == 0 || weights.i() == 0) return NONE;
    Matrix3 corners = new Matrix3(a.x(), b.x(), c.x(), a.y(), b.y(), c.y(), 1, 1, 1);
    return corners.times(weights);
  }

  /** Twice a triangle's signed area, or 0 if it is all but flat. */
  private static double area(Point a, Point b, Point c) {
    Point u = new Point(b.x() - a.x(), b.y() - a.y());
    Point v = new Point(c.x() - a.x(), c.y() - a.y());
    double cross = u.x() * v.y() - u.y() * v.x();
    return Math.abs(cross) > LEAST_SINE * Math.abs(u.x() * v.x() + u.y() * v.y()) ? cross : 0;
  }
}
