package dev.weft.sparse.internal.multigrid;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.IndexFn;
import dev.weft.Kernels;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.sparse.internal.vectors.Scalar;

/** Estimates the largest eigenvalue of D⁻¹A from below, by a few steps of Lanczos's method. */
@Unchecked
final class LargestEigenvalue {
  private static final int STEPS = 10;
  private static final int BISECTIONS = 16;
  private static final long SEED = 0x5EED;

  /** A new vector that is this small, squared, holds nothing but rounding errors. */
  private static final double EXHAUSTED = 1e-8;

  /** For a step's vector u and z = D⁻¹u, the products of z with u and with A z. */
  record Products(double square, double energy) {
    Products plus(Products other) {
      return new Products(square + other.square, energy + other.energy);
    }

    double diagonal() {
      return energy / square;
    }
  }

  private LargestEigenvalue() {}

  /** Queues the work that stores the estimate's reciprocal. */
  static <T> void storeReciprocal(Level<T> level, F64Array result) {
    Device device = result.device();
    BlockInverses<T> inverses = level.inverses();
    try (var _ = Scope.open()) {
      DeviceArray<Products> steps = DeviceArray.zeros(device, DType.of(Products.class), STEPS);
      DeviceArray<T> u = level.newVector();
      DeviceArray<T> previous = level.newVector();
      DeviceArray<T> z = level.newVector();
      DeviceArray<T> az = level.newVector();
      start(inverses, u);
      for (int step = 0; step < STEPS; step++) {
        level.solveBlocks(u, z);
        Level.multiply(level.a(), z, az);
        sum(inverses, u, z, az, steps.slice(step, step + 1));
        if (step + 1 < STEPS) advance(steps, step, u, az, previous);
        DeviceArray<T> next = previous;
        previous = u;
        u = next;
      }
      device.forEach(1, _ -> result.set(0, 1 / largest(steps)));
    }
  }

  private static <T> void start(BlockInverses<T> inverses, DeviceArray<T> u) {
    CounterRandom random = CounterRandom.of(SEED);
    u.device()
        .forEach(
            u.length(),
            i -> {
              double inverse = diagonalOf(inverses, i).largestPart();
              Scalar.of(inverse == 0 ? 0 : (random.floatAt(i) - 0.5) / Math.sqrt(inverse))
                  .store(u, i);
            });
  }

  private static <T> void sum(
      BlockInverses<T> inverses,
      DeviceArray<T> u,
      DeviceArray<T> z,
      DeviceArray<T> az,
      DeviceArray<Products> sums) {
    IndexFn<Products> terms =
        i -> {
          // The diagonal's sign makes both positive for a negative definite matrix too.
          Scalar weight = Scalar.at(z, i).conjugate().times(diagonalOf(inverses, (int) i).sign());
          return new Products(
              weight.times(Scalar.at(u, i)).re(), weight.times(Scalar.at(az, i)).re());
        };
    Reduce.all(
        Input.of(sums.type(), u.length(), terms),
        Monoid.of(sums.type(), new Products(0, 0), Products::plus),
        sums);
  }

  /** Overwrites the previous vector with the next. Each is normalized where it is used. */
  private static <T> void advance(
      DeviceArray<Products> steps,
      int step,
      DeviceArray<T> u,
      DeviceArray<T> az,
      DeviceArray<T> previous) {
    u.device()
        .forEach(
            u.length(),
            i -> {
              Products now = steps.load(step);
              double back = step == 0 ? 0 : now.square / Math.sqrt(steps.load(step - 1).square);
              Scalar.at(az, i)
                  .minus(Scalar.at(u, i).times(now.diagonal()))
                  .minus(Scalar.at(previous, i).times(back))
                  .times(1 / Math.sqrt(now.square))
                  .store(previous, i);
            });
  }

  /** Of the tridiagonal matrix of those steps that mean something, by bisection. */
  private static double largest(DeviceArray<Products> steps) {
    int count = 0;
    // The diagonal of D⁻¹A is ones.
    double low = 1;
    double high = 1;
    for (; count < STEPS; count++) {
      Products step = steps.load(count);
      if (!(step.square > EXHAUSTED) || !Double.isFinite(step.diagonal())) break;
      high += Math.abs(step.diagonal()) + (count == 0 ? 0 : Math.sqrt(step.square));
    }
    for (int round = 0; round < BISECTIONS; round++) {
      Kernels.unroll(1);
      double middle = (low + high) / 2;
      double pivot = 1;
      for (int k = 0; k < count && pivot > 0; k++)
        pivot = middle - steps.load(k).diagonal() - (k == 0 ? 0 : steps.load(k).square / pivot);
      if (pivot > 0) high = middle;
      else low = middle;
    }
    return high;
  }

  private static <T> Scalar diagonalOf(BlockInverses<T> inverses, int row) {
    return Scalar.of(inverses.elements().type(), inverses.at(row, row % inverses.size()));
  }
}
