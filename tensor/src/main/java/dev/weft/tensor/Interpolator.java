package dev.weft.tensor;

import dev.weft.tensor.internal.signal.PiecewiseLinear;
import dev.weft.tensor.internal.signal.Sampler;

/**
 * Reads a tensor between its samples, which lie at the positions 0, 1, 2 and so on.
 *
 * {@snippet :
 * Tensor warped = Interpolator.of(Interpolation.LINEAR).sample(image, rows, columns);
 * }
 *
 * <p>{@link Interpolation#NEAREST} and {@link Interpolation#LOWER} keep the type. The others
 * promote it with f32. A position that is NaN gives NaN, or 0 for integers. There is no gradient.
 * An interpolator is immutable, and holds no device memory.
 */
public final class Interpolator {
  private final Sampler sampler;

  private Interpolator(Sampler sampler) {
    this.sampler = sampler;
  }

  /** With {@link Padding#EDGE}. */
  public static Interpolator of(Interpolation interpolation) {
    return new Interpolator(Sampler.of(interpolation));
  }

  /**
   * Linear interpolation between points at any distances, as NumPy's {@code interp} does it. The
   * first and last values hold beyond the ends. Unlike {@link #sample}, it has gradients for all
   * three tensors.
   *
   * @param x the real numbers at which the values are wanted
   * @param points a vector that does not fall, which is not checked
   * @param values {@code [batch..., points]}
   * @return {@code [batch..., x's axes...]} in the common type, or f64 for integers
   */
  public static Tensor piecewiseLinear(Tensor x, Tensor points, Tensor values) {
    return new Tensor(PiecewiseLinear.at(x.value, points.value, values.value));
  }

  /** With these samples beyond the ends of the axes. */
  public Interpolator withPadding(Padding padding) {
    return new Interpolator(sampler.withPadding(padding));
  }

  /** With this result for a position that is before the first sample, after the last, or NaN. */
  public Interpolator withOutside(Number value) {
    return new Interpolator(sampler.withOutside(value));
  }

  /**
   * The values at the same positions in each item of a batch.
   *
   * @param positions one tensor for each of the last one to three axes. They broadcast together,
   *     and their shape replaces those axes. Lazy ones take no memory
   */
  public Tensor sample(Tensor x, Tensor... positions) {
    return new Tensor(sampler.sample(x.value, Tensor.values(positions)));
  }

  /**
   * Like {@link #sample}, with positions of its own for each item. Their first axes are those of
   * the batch, or of length 1.
   */
  public Tensor sampleEach(Tensor x, Tensor... positions) {
    return new Tensor(sampler.sampleEach(x.value, Tensor.values(positions)));
  }
}
