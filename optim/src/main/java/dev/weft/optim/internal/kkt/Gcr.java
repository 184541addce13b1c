package dev.weft.optim.internal.kkt;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.optim.internal.model.Vectors;
import dev.weft.sparse.lu.SparseCholesky;

/**
 * The generalized conjugate residual method for K, preconditioned by the factor of its condensed
 * matrix. Each step minimizes the residual along all directions so far. The steps are a loop on the
 * device, whose memory is freed by its scope.
 */
@Unchecked
final class Gcr {
  /** The backward error to reach, and the constraints' beside the variables alone. */
  private static final double TOLERANCE = 1e-10;

  private static final double PRIMAL_TOLERANCE = 1e-8;
  private static final double ROUNDING = 1e-16;

  private static final int MAX_STEPS = 30;

  private final Device device;
  private final CondensedMatrix matrix;
  private final SparseCholesky<Double> factor;
  private final double accuracy;
  private final long size;
  private final F64Array solution;
  private final F64Array directions;

  /** The directions' products with K, which are made orthonormal. */
  private final F64Array images;

  /** The next direction, and two rows for the residual and that direction's image. */
  private final F64Array z;

  private final F64Array both;
  private final F64Array products;
  private final RecordArray<Sizes> largest;
  private final RecordArray<State> state;
  private final I32Array going;
  private final Runnable loop;

  /** No step is taken if the matrix has no factor. */
  record State(int steps, Sizes sizes, boolean hasSettled) {}

  /**
   * The largest residuals and unknowns, in the rows of the variables and of the multipliers.
   *
   * @param change of a variable in the last step
   */
  record Sizes(double dual, double primal, double variable, double multiplier, double change) {
    static final Sizes NONE = new Sizes(0, 0, 0, 0, 0);

    static Sizes of(boolean isVariable, double residual, double unknown, double change) {
      return isVariable
          ? new Sizes(Math.abs(residual), 0, Math.abs(unknown), 0, Math.abs(change))
          : new Sizes(0, Math.abs(residual), 0, Math.abs(unknown), 0);
    }

    Sizes max(Sizes other) {
      return new Sizes(
          Math.max(dual, other.dual),
          Math.max(primal, other.primal),
          Math.max(variable, other.variable),
          Math.max(multiplier, other.multiplier),
          Math.max(change, other.change));
    }

    boolean areFinite() {
      return Double.isFinite(dual + primal + variable + multiplier);
    }

    /** δ errs by its product with the multipliers, which must not excuse the constraints. */
    boolean haveSmallResiduals() {
      return Math.max(dual, primal) <= TOLERANCE * Math.max(variable, multiplier)
          && primal <= PRIMAL_TOLERANCE * variable + ROUNDING * multiplier;
    }

    /**
     * Where constraints are nearly dependent, small residuals hide large errors. They show in the
     * next change that the last step's gain predicts.
     */
    boolean haveSettled(Sizes before, double accuracy) {
      double gain = primal == 0 ? 0 : Math.min(1, primal / before.primal);
      return gain * change <= accuracy * variable + ROUNDING * multiplier;
    }
  }

  /**
   * @param accuracy the relative error of the variables at which a solve stops
   */
  Gcr(CondensedMatrix matrix, SparseCholesky<Double> factor, double accuracy) {
    this.matrix = matrix;
    this.factor = factor;
    this.accuracy = accuracy;
    device = matrix.norms.device();
    size = matrix.norms.length();
    solution = F64Array.uninitialized(device, size);
    directions = F64Array.uninitialized(device, MAX_STEPS, size);
    images = F64Array.uninitialized(device, MAX_STEPS, size);
    z = F64Array.uninitialized(device, size);
    both = F64Array.uninitialized(device, 2, size);
    products = F64Array.uninitialized(device, MAX_STEPS);
    largest = RecordArray.zeros(device, Sizes.class, 1);
    state = RecordArray.zeros(device, State.class, 1);
    going = I32Array.zeros(device, 1);
    loop = factor.device().equals(device) ? device.record(this::iterate)::replay : this::iterate;
  }

  /** It waits for the device. */
  State solve(F64Array b, F64Array x) {
    device.forEach(
        size,
        i -> {
          both.set(0, i, b.get(i) / matrix.norms.get(i));
          solution.set(i, 0);
          if (i == 0) state.set(0, new State(0, Sizes.NONE, false));
        });
    return proceed(x);
  }

  /** Goes on from the last solve's residual, with new directions. It waits too. */
  State restart(F64Array x) {
    device.forEach(1, _ -> state.set(0, new State(0, state.get(0).sizes, false)));
    return proceed(x);
  }

  private State proceed(F64Array x) {
    loop.run();
    x.copyFrom(solution);
    return Vectors.read(state);
  }

  private void iterate() {
    factor.storeFactored(going);
    device.repeatWhile(going, this::step);
  }

  private void step() {
    int n = factor.size();
    F64Array r = both.select(0, 0);
    F64Array q = both.select(0, 1);
    F64Array variables = z.slice(0, n);
    matrix.condense(r, variables);
    factor.substitute(variables, variables);
    matrix.expand(r, z, q);
    orthogonalize(q);
    Gram.of(q.reshape(1, size), both, products.slice(0, 2));
    Vectors.reduce(
        largest,
        size,
        Sizes.NONE,
        Sizes::max,
        i -> {
          double scale = products.get(1) == 0 ? 0 : 1 / Math.sqrt(products.get(1));
          double length = products.get(0) * scale;
          double change = length * scale * z.get(i);
          images.set(steps(), i, q.get(i) * scale);
          directions.set(steps(), i, z.get(i) * scale);
          solution.set(i, solution.get(i) + change);
          r.set(i, r.get(i) - length * scale * q.get(i));
          return Sizes.of(i < n, r.get(i), solution.get(i), change);
        });
    device.forEach(1, _ -> judge(largest.get(0), state.get(0)));
  }

  /** Takes the earlier images out of q, and their directions out of z. */
  private void orthogonalize(F64Array q) {
    Gram.of(q.reshape(1, size), images, row -> row < steps(), products);
    device.forEach(
        size,
        i -> {
          double image = q.get(i);
          double direction = z.get(i);
          for (int k = 0; k < steps(); k++) {
            image -= products.get(k) * images.get(k, i);
            direction -= products.get(k) * directions.get(k, i);
          }
          q.set(i, image);
          z.set(i, direction);
        });
  }

  private void judge(Sizes sizes, State before) {
    boolean finite = sizes.areFinite();
    boolean settled =
        finite && sizes.haveSmallResiduals() && sizes.haveSettled(before.sizes, accuracy);
    state.set(0, new State(before.steps + 1, sizes, settled));
    going.set(0, finite && !settled && before.steps + 1 < MAX_STEPS ? 1 : 0);
  }

  private int steps() {
    return state.get(0).steps;
  }
}
