package dev.weft.tensor;

import java.util.Arrays;
import java.util.List;

/**
 * Convolutions of real or complex tensors over their last one to three axes, with gradients for
 * real ones. The other axes are a batch.
 *
 * <p>The result has the common type of the signal and the weights, or f64 if both are integers.
 * 16-bit floats are summed in f32.
 */
public final class Convolutions {
  private Convolutions() {}

  /** A convolution over as many axes as the weights have, with zeros beyond the ends. */
  public static Tensor convolve(Tensor x, Tensor weights) {
    return convolve(x, weights, ConvolutionOptions.defaults());
  }

  /** The sum of each window's elements times the weights in reverse order. */
  public static Tensor convolve(Tensor x, Tensor weights, ConvolutionOptions options) {
    int count = Correlation.axisCount(weights, options);
    return Results.scoped(
        () -> Correlation.of(x, Correlation.mirrored(weights, count), options).compute());
  }

  /** The sum of each window's elements times the conjugates of the weights. */
  public static Tensor correlate(Tensor x, Tensor weights, ConvolutionOptions options) {
    return Results.scoped(
        () -> {
          Tensor taps = weights.type().isComplex() ? Elementwise.conjugate(weights) : weights;
          return Correlation.of(x, taps, options).compute();
        });
  }

  /**
   * The convolution with the outer product of vectors, in a pass for each.
   *
   * @param vectors one for each of the last axes, in their order
   */
  public static Tensor separable(Tensor x, List<Tensor> vectors, ConvolutionOptions options) {
    int count = vectors.size();
    if (count < 1 || count > Stencil.MAX_AXES || (options.axes != 0 && options.axes != count))
      throw new IllegalArgumentException(
          "A separable convolution takes a vector for each of 1 to 3 axes, not " + count);
    vectors.forEach(vector -> Extents.requireRank("A separable convolution", vector, 1));
    ScalarType type =
        vectors.stream().map(Tensor::type).reduce(x.type(), ScalarType::promote).fractional();
    ConvolutionOptions pass = options.withAxes(count);
    return Results.scoped(
        () -> {
          Tensor y = x.cast(type.widened());
          for (int axis = 0; axis < count; axis++) {
            long[] shape = new long[count];
            Arrays.fill(shape, 1);
            shape[axis] = vectors.get(axis).size();
            try (Tensor input = y) {
              y = convolve(input, vectors.get(axis).reshape(shape), pass);
            }
          }
          return y.type() == type ? y : y.cast(type);
        });
  }

  /**
   * A convolutional layer of a neural network, as in PyTorch: the weights are not reversed. It is a
   * matrix product with {@linkplain Patches#unwrap all the windows}, which take memory. A bias is
   * added by broadcasting.
   *
   * @param x {@code [batch..., channels, axes...]}, with one to three axes
   * @param weights {@code [outputs, channels / groups, window...]}. With fewer channels than the
   *     input has, each group of outputs sees its own group of channels
   * @return {@code [batch..., outputs, places...]}
   */
  public static Tensor layer(Tensor x, Tensor weights, PatchOptions options) {
    int count = weights.rank() - 2;
    if (count < 1 || count > Stencil.MAX_AXES || x.rank() <= count)
      throw Extents.mismatch(
          "A layer takes [..., channels, axes...] and [outputs, channels, window...], with 1 to 3"
              + " axes",
          x,
          weights);
    int channelAxis = x.rank() - count - 1;
    long channels = x.extent(channelAxis);
    long outputs = weights.extent(0);
    long groups = channels / Math.max(1, weights.extent(1));
    if (groups < 1 || groups * weights.extent(1) != channels || outputs % groups != 0)
      throw Extents.mismatch("The channels and outputs do not divide into groups", x, weights);
    long[] window = Arrays.copyOfRange(weights.shape(), 2, weights.rank());
    Patches patches = Patches.of(window, options);
    long[] places = patches.places(x.shape());
    long depth = weights.extent(1) * Extents.size(window);
    long items = Extents.size(x.shape(), 0, channelAxis);
    ScalarType type = x.type().promote(weights.type()).fractional();
    long[] shape =
        Extents.append(Extents.splice(x.shape(), channelAxis, x.rank(), outputs), places);
    return Results.scoped(
        () -> {
          Tensor windows =
              patches.unwrap(x.as(type)).reshape(items, groups, depth, Extents.size(places));
          Tensor matrices = weights.as(type).reshape(groups, outputs / groups, depth);
          return matrices.matmul(windows).reshape(shape);
        });
  }
}
