package dev.weft.sparse.lu;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.sparse.internal.direct.DirectSettings;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.vectors.Numbers;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The immutable settings of a {@link DirectSolver}. Each {@code with} method gives a changed copy,
 * and throws {@link IllegalArgumentException} for a value out of range.
 */
public final class LuOptions {
  private static final LuOptions DEFAULTS = new LuOptions(ComputeMode.AUTO, null, 0.01, -1, 0, 20);

  private final ComputeMode mode;
  private final @Nullable Device gpu;
  private final double pivotThreshold;

  /** Negative for the default, which depends on the type. */
  private final double smallestPivot;

  private final double tolerance;
  private final int maxRefinementSteps;

  private LuOptions(
      ComputeMode mode,
      @Nullable Device gpu,
      double pivotThreshold,
      double smallestPivot,
      double tolerance,
      int maxRefinementSteps) {
    this.mode = mode;
    this.gpu = gpu;
    this.pivotThreshold = pivotThreshold;
    this.smallestPivot = smallestPivot;
    this.tolerance = tolerance;
    this.maxRefinementSteps = maxRefinementSteps;
  }

  /** The defaults, which each method below names. */
  public static LuOptions defaults() {
    return DEFAULTS;
  }

  /** Where the work is done; by default where the data is. */
  public LuOptions withMode(ComputeMode mode) {
    return new LuOptions(
        Objects.requireNonNull(mode, "mode"),
        gpu,
        pivotThreshold,
        smallestPivot,
        tolerance,
        maxRefinementSteps);
  }

  /** The GPU that a mode asks for; by default {@link Device#best}. */
  public LuOptions withGpu(Device gpu) {
    return new LuOptions(
        mode,
        Objects.requireNonNull(gpu, "gpu"),
        pivotThreshold,
        smallestPivot,
        tolerance,
        maxRefinementSteps);
  }

  /**
   * The least size of a pivot beside the largest candidate in its column, above 0 and at most 1; by
   * default 0.01. A higher one is more stable, and a lower one gives less fill. LDLᵀ takes at most
   * 0.5, and Cholesky needs none.
   */
  public LuOptions withPivotThreshold(double threshold) {
    if (!(threshold > 0 && threshold <= 1))
      throw new IllegalArgumentException(
          "The pivot threshold must be above 0 and at most 1, not " + threshold);
    return new LuOptions(mode, gpu, threshold, smallestPivot, tolerance, maxRefinementSteps);
  }

  /**
   * For Cholesky, the share of its entry on the diagonal up to which a pivot counts as zero, from 0
   * and below 1; by default 2^-46, and 2^-21 in single precision. With 0, any positive pivot is
   * taken, which suits a factor that only serves as a preconditioner.
   */
  public LuOptions withSmallestPivot(double share) {
    if (!(share >= 0 && share < 1))
      throw new IllegalArgumentException(
          "The smallest pivot must be at least 0 and below 1, not " + share);
    return new LuOptions(mode, gpu, pivotThreshold, share, tolerance, maxRefinementSteps);
  }

  /**
   * The backward error to reach, above 0 and below 1; by default 1e-13, and 1e-5 in single
   * precision.
   */
  public LuOptions withTolerance(double tolerance) {
    if (!(tolerance > 0 && tolerance < 1))
      throw new IllegalArgumentException(
          "The tolerance must be above 0 and below 1, not " + tolerance);
    return new LuOptions(mode, gpu, pivotThreshold, smallestPivot, tolerance, maxRefinementSteps);
  }

  /** The most steps of refinement before the pivots count as bad; by default 20. */
  public LuOptions withMaxRefinementSteps(int steps) {
    if (steps < 0)
      throw new IllegalArgumentException(
          "The limit on refinement steps must be at least 0, not " + steps);
    return new LuOptions(mode, gpu, pivotThreshold, smallestPivot, tolerance, steps);
  }

  /**
   * Where to put data that is yet to be made: on the GPU for {@link ComputeMode#GPU}, and otherwise
   * on {@code cpu}.
   *
   * @throws IllegalArgumentException if the mode needs a GPU and there is none
   */
  public Device dataDevice() {
    if (mode == ComputeMode.GPU) return mode.requireGpu(gpu);
    if (mode == ComputeMode.HYBRID) mode.requireGpu(gpu);
    return Device.of("cpu");
  }

  /** The mode that was asked for. */
  public ComputeMode mode() {
    return mode;
  }

  /**
   * The device that would refactor and solve for data on this one.
   *
   * @throws IllegalArgumentException if the mode does not suit it, or needs an absent GPU
   */
  public Device computeDevice(Device data) {
    return mode.computeDevice(data, gpu);
  }

  double smallestPivot(DType<?> type) {
    return smallestPivot >= 0 ? smallestPivot : SupernodalPivots.noise(type);
  }

  DirectSettings settings(DType<?> type) {
    double usual = Numbers.isSingle(type) ? 1e-5 : 1e-13;
    return new DirectSettings(
        pivotThreshold, tolerance > 0 ? tolerance : usual, maxRefinementSteps);
  }
}
