package dev.weft.sparse;

import dev.weft.DeviceArray;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Preconditioner#multigrid(MultigridOptions)} is asked for. It is immutable, and each
 * {@code with} method gives a changed copy.
 */
public final class MultigridOptions {
  private static final int MAX_VECTORS = 64;
  private static final int MAX_DEGREE = 8;

  /** Just over the ratio at which bilinear cells that are stretched couple diagonal neighbours. */
  private static final double STRENGTH = 0.27;

  private static final MultigridOptions DEFAULTS = new MultigridOptions(null, 2, STRENGTH);

  private final @Nullable DeviceArray<?> nearNullSpace;
  private final int smoothingDegree;
  private final double strength;

  private MultigridOptions(
      @Nullable DeviceArray<?> nearNullSpace, int smoothingDegree, double strength) {
    this.nearNullSpace = nearNullSpace;
    this.smoothingDegree = smoothingDegree;
    this.strength = strength;
  }

  /** Constants as the near-null space, a smoother of degree 2, and a strength of 0.27. */
  public static MultigridOptions defaults() {
    return DEFAULTS;
  }

  /**
   * The vectors that the matrix nearly maps to zero, such as an elastic body's rigid motions. By
   * default there is one for each row of a block, which is 1 in that row of every block.
   *
   * @param vectors {@code [count, rows]}, or one of {@code [rows]}, on the matrix's device, in f32,
   *     f64 or, for a complex matrix, a complex type. They stay the caller's, and are read whenever
   *     a solver is made, as one is for a solve's gradient
   * @throws IllegalArgumentException unless there are 1 to 64 vectors
   */
  public MultigridOptions withNearNullSpace(DeviceArray<?> vectors) {
    int rank = Objects.requireNonNull(vectors, "vectors").rank();
    if (rank != 1 && (rank != 2 || vectors.extent(0) < 1 || vectors.extent(0) > MAX_VECTORS))
      throw new IllegalArgumentException(
          "A near-null space has 1 to " + MAX_VECTORS + " vectors, each a row, unlike " + vectors);
    return new MultigridOptions(vectors, smoothingDegree, strength);
  }

  /**
   * The degree of the Chebyshev polynomial that smooths before and after each coarse correction.
   * Degree 1 is damped Jacobi.
   *
   * @throws IllegalArgumentException unless it is from 1 to 8
   */
  public MultigridOptions withSmoothingDegree(int degree) {
    if (degree < 1 || degree > MAX_DEGREE)
      throw new IllegalArgumentException(
          "The smoother's degree is from 1 to " + MAX_DEGREE + ", not " + degree);
    return new MultigridOptions(nearNullSpace, degree, strength);
  }

  /**
   * The share of a node's strongest coupling from which another one counts as strong. Aggregates
   * follow strong couplings, so a larger share makes them smaller.
   *
   * @throws IllegalArgumentException unless it is from 0 to 1
   */
  public MultigridOptions withStrength(double share) {
    if (!(share >= 0 && share <= 1))
      throw new IllegalArgumentException("The strength is from 0 to 1, not " + share);
    return new MultigridOptions(nearNullSpace, smoothingDegree, share);
  }

  /** The near-null space, unless it is the default. */
  public Optional<DeviceArray<?>> nearNullSpace() {
    return Optional.ofNullable(nearNullSpace);
  }

  /** The degree of the smoother. */
  public int smoothingDegree() {
    return smoothingDegree;
  }

  /** The share from which a coupling is strong. */
  public double strength() {
    return strength;
  }
}
