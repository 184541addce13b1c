package dev.weft.image;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.tensor.ConvolutionOptions;
import dev.weft.tensor.Convolutions;
import dev.weft.tensor.Neighbourhood;
import dev.weft.tensor.Padding;
import dev.weft.tensor.Products;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Stencil;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;
import java.util.List;
import java.util.stream.IntStream;

/** Filters that remove noise. Beyond its borders an image is {@link Padding#SYMMETRIC}. */
public final class Smoothing {
  private static final double GAUSSIAN_REACH = 4;
  private static final double BILATERAL_REACH = 2;
  private static final int MAX_RADIUS = 1 << 13;

  private Smoothing() {}

  /** Samples of a Gaussian around the middle of a matrix, which sum to 1. */
  public static Tensor gaussianKernel(
      Device device, ScalarType type, int rows, int columns, double sigma) {
    if (!type.isFloatingPoint())
      throw new IllegalArgumentException("A Gaussian is of real floats, not of " + type);
    Checks.positive("sigma", sigma);
    Checks.positive("number of rows", rows);
    Checks.positive("number of columns", columns);
    return Images.scoped(
        () -> Products.outer(bell(device, rows, sigma), bell(device, columns, sigma)).cast(type));
  }

  /** A Gaussian blur that reaches 4 sigmas, in one pass for each axis. It has a gradient. */
  public static Tensor gaussian(Tensor image, double sigma) {
    Checks.images(image);
    int length = 2 * radius(sigma, GAUSSIAN_REACH) + 1;
    return Images.scoped(
        () -> {
          Tensor taps = bell(image.device(), length, sigma).cast(Images.floatType(image)).eval();
          return Convolutions.separable(
              image,
              List.of(taps, taps),
              ConvolutionOptions.defaults().withPadding(Padding.SYMMETRIC));
        });
  }

  /** A finer blur less a coarser one, which brings out blobs between the two scales. */
  public static Tensor differenceOfGaussians(Tensor image, double fineSigma, double coarseSigma) {
    return Images.scoped(() -> gaussian(image, fineSigma).subtract(gaussian(image, coarseSigma)));
  }

  /**
   * The mean of the pixels within 2 spatial sigmas, weighted by Gaussians of their distance and of
   * their difference in value. Each channel is filtered on its own.
   */
  public static Tensor bilateral(Tensor image, double spatialSigma, double valueSigma) {
    Checks.images(image);
    Checks.positive("sigma", valueSigma);
    int side = 2 * Math.max(1, radius(spatialSigma, BILATERAL_REACH)) + 1;
    ScalarType result = Images.floatType(image);
    DType<Object> type = Images.boxes(result);
    // An infinite factor would give the centre's own zeros a weight of NaN.
    double falloff = Math.min(0.5 / (spatialSigma * spatialSigma), Float.MAX_VALUE);
    Real perDistance = new Real(type, type.fromDouble(-falloff));
    Real perDifference = Real.reciprocal(type, Math.sqrt(2) * valueSigma);
    return Stencil.of(side, side)
        .apply(image, type, result, window -> bilateral(window, perDistance, perDifference));
  }

  private static Object bilateral(
      Neighbourhood<Object> window, Real perDistance, Real perDifference) {
    int radius = window.rows() / 2;
    DType<Object> type = perDistance.type();
    Real centre = new Real(type, window.get(radius, radius));
    Real sum = centre.of(0);
    Real total = sum;
    for (int row = 0; row < window.rows(); row++) {
      for (int column = 0; column < window.columns(); column++) {
        int distance = (row - radius) * (row - radius) + (column - radius) * (column - radius);
        if (distance > radius * radius) continue;
        Real difference = new Real(type, window.get(row, column)).minus(centre);
        Real weight =
            perDistance.times(distance).minus(perDifference.times(difference).squared()).exp();
        sum = sum.plus(weight.times(difference));
        total = total.plus(weight);
      }
    }
    return centre.plus(sum.over(total)).value();
  }

  /**
   * Gives each pixel the colour that it comes to by moving, again and again, to the mean place and
   * colour of the pixels near it in both. It stops once a move changes neither.
   *
   * @param image grey, or with up to 4 channels
   * @param radius half the side of the square of pixels that are near in place
   * @param colourRadius the Euclidean distance up to which colours are near
   */
  public static Tensor meanShift(Tensor image, int radius, double colourRadius, int maxMoves) {
    Checks.images(image);
    Checks.within("radius", radius, 1, MeanShift.MAX_RADIUS);
    Checks.positive("radius of colours", colourRadius);
    Checks.positive("number of moves", maxMoves);
    if (Colours.channels(image) > MeanShift.MAX_CHANNELS)
      throw Checks.mismatch("Mean shift takes up to 4 channels", image);
    return Images.withoutGradient(
        "mean shift", List.of(image), () -> MeanShift.of(image, radius, colourRadius, maxMoves));
  }

  /** Lets values flow between neighbours, and less so across edges. None leaves the image. */
  public static Tensor diffuse(Tensor image, DiffusionOptions options) {
    Checks.images(image);
    ScalarType result = Images.floatType(image);
    DType<Object> type = Images.boxes(result);
    Diffusion diffusion = Diffusion.of(options, type);
    return Images.withoutGradient(
        "diffusion",
        List.of(image),
        () -> {
          Tensor state = image.cast(result);
          for (int i = 0; i < options.iterations; i++) {
            try (Tensor before = state) {
              state = Stencil.of(3, 3).apply(before, type, result, diffusion::step);
            }
          }
          return state;
        });
  }

  private static int radius(double sigma, double reach) {
    Checks.positive("sigma", sigma);
    if (sigma * reach > MAX_RADIUS)
      throw new IllegalArgumentException(
          "The sigma must be at most " + MAX_RADIUS / reach + ", not " + sigma);
    return (int) (reach * sigma + 0.5);
  }

  /** Taken relative to the middle sample, so that a tiny sigma does not give 0 / 0. */
  private static Tensor bell(Device device, int length, double sigma) {
    double middle = (length - 1) / 2.0;
    double nearest = middle % 1;
    double total =
        IntStream.range(0, length).mapToDouble(i -> bell(i - middle, nearest, sigma)).sum();
    return Tensors.generate(
        device, DType.F64, i -> bell((double) i - middle, nearest, sigma) / total, length);
  }

  private static double bell(double offset, double nearest, double sigma) {
    return Math.exp((nearest * nearest - offset * offset) / sigma / sigma / 2);
  }
}
