package dev.weft.tensor;

import dev.weft.tensor.internal.signal.ConvolutionOps;
import dev.weft.tensor.internal.signal.ConvolutionSettings;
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

  /**
   * A convolution over as many axes as the weights have, with zeros beyond the ends. The result has
   * the shape of {@code x}.
   */
  public static Tensor convolve(Tensor x, Tensor weights) {
    return convolve(x, weights, ConvolutionOptions.defaults());
  }

  /**
   * The sum of each window's elements times the weights in reverse order. The options' {@link
   * OutputSize} gives the lengths of the convolved axes.
   */
  public static Tensor convolve(Tensor x, Tensor weights, ConvolutionOptions options) {
    return new Tensor(ConvolutionOps.convolve(x.value, weights.value, settings(options)));
  }

  /** The sum of each window's elements times the conjugates of the weights. */
  public static Tensor correlate(Tensor x, Tensor weights, ConvolutionOptions options) {
    return new Tensor(ConvolutionOps.correlate(x.value, weights.value, settings(options)));
  }

  /**
   * The convolution with the outer product of vectors, in a pass for each.
   *
   * @param vectors one for each of the last axes, in their order
   */
  public static Tensor separable(Tensor x, List<Tensor> vectors, ConvolutionOptions options) {
    return new Tensor(
        ConvolutionOps.separable(
            x.value, vectors.stream().map(each -> each.value).toList(), settings(options)));
  }

  /**
   * A convolutional layer of a neural network, as in PyTorch: the weights are not reversed. A bias
   * is added by broadcasting. On a GPU, 16-bit floats and groups of a few channels take one padded
   * copy of the input. Other layers take memory for {@linkplain Patches#unwrap all the windows}.
   *
   * @param x {@code [batch..., channels, axes...]}, with one to three axes
   * @param weights {@code [outputs, channels / groups, window...]}. With fewer channels than the
   *     input has, each group of outputs sees its own group of channels
   * @return {@code [batch..., outputs, places...]}
   */
  public static Tensor layer(Tensor x, Tensor weights, PatchOptions options) {
    return new Tensor(ConvolutionOps.layer(x.value, weights.value, options.spacing));
  }

  private static ConvolutionSettings settings(ConvolutionOptions options) {
    return new ConvolutionSettings(options.size, options.padding, options.method, options.axes);
  }
}
