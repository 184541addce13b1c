package dev.weft.image;

import dev.weft.DType;
import dev.weft.Scope;
import dev.weft.image.internal.filters.NonMaximumSuppression;
import dev.weft.image.internal.pixels.Checks;
import dev.weft.image.internal.pixels.Images;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.ConvolutionOptions;
import dev.weft.tensor.Convolutions;
import dev.weft.tensor.Index;
import dev.weft.tensor.Indexing;
import dev.weft.tensor.Padding;
import dev.weft.tensor.Shapes;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;
import java.util.List;

/** Derivatives and edges. Beyond its borders an image repeats its outer pixels. */
public final class Edges {
  private static final ConvolutionOptions AT_EDGES =
      ConvolutionOptions.defaults().withPadding(Padding.EDGE);

  private Edges() {}

  /** Central differences, and one-sided ones at the borders, as in NumPy's {@code gradient}. */
  public static Slopes gradient(Tensor image) {
    Checks.images(image);
    return new Slopes(
        Images.scoped(() -> difference(image, -1)), Images.scoped(() -> difference(image, -2)));
  }

  private static Tensor difference(Tensor image, int axis) {
    long last = image.extent(axis) - 1;
    if (last > 1 && Tuning.hasVectors(image.device())) return bySlices(Images.floats(image), axis);
    Tensor steps =
        Tensors.generate(image.device(), DType.F32, i -> i == 0 || i == last ? 1f : 2f, last + 1);
    Tensor after =
        Tensors.generate(image.device(), DType.I64, i -> Math.min(i + 1, last), last + 1);
    Tensor before = Tensors.generate(image.device(), DType.I64, i -> Math.max(i - 1, 0), last + 1);
    Tensor pixels = Images.floats(image);
    Tensor rise = Indexing.take(pixels, after, axis).subtract(Indexing.take(pixels, before, axis));
    return rise.divide(axis == -1 ? steps : steps.expandDims(1));
  }

  /** A CPU loads slices as vectors, where it would gather by indices. */
  private static Tensor bySlices(Tensor pixels, int axis) {
    long last = pixels.extent(axis) - 1;
    return Shapes.concatenate(
        axis,
        rise(pixels, axis, 0, 1, 1),
        rise(pixels, axis, 0, last - 1, 2).divide(2),
        rise(pixels, axis, last - 1, last, 1));
  }

  /** From the pixels in a range along an axis to those at a distance after them. */
  private static Tensor rise(Tensor pixels, int axis, long from, long to, int distance) {
    return slice(pixels, axis, from + distance, to + distance)
        .subtract(slice(pixels, axis, from, to));
  }

  private static Tensor slice(Tensor pixels, int axis, long from, long to) {
    Index range = Index.range(from, to);
    return pixels.get(
        Index.ellipsis(), axis == -1 ? Index.all() : range, axis == -1 ? range : Index.all());
  }

  /** Sobel's 3 x 3 operator, which gives 8 for a slope of 1. */
  public static Slopes sobel(Tensor image) {
    Checks.images(image);
    try (var _ = Scope.open()) {
      Tensor offsets = offsets(image);
      Tensor taps = offsets.multiply(offsets.scalar(2).subtract(offsets.abs()).expandDims(1));
      return new Slopes(correlate(image, taps).keep(), correlate(image, taps.transpose()).keep());
    }
  }

  private static Tensor offsets(Tensor image) {
    return Tensors.range(image.device(), -1, 2, 1).cast(Images.floatType(image));
  }

  private static Tensor correlate(Tensor image, Tensor taps) {
    return Convolutions.correlate(image, taps, AT_EDGES);
  }

  /**
   * Canny's edges, as booleans: the ridges of {@link #sobel}'s magnitude that are above {@code
   * low}, and joined by such to one above {@code high}. Blur a noisy image first.
   */
  public static Tensor canny(Tensor image, double low, double high) {
    if (!(low >= 0 && low <= high))
      throw new IllegalArgumentException(
          "The thresholds must have 0 <= low <= high, unlike " + low + " and " + high);
    return Images.withoutGradient(
        "Canny's edges",
        List.of(image),
        () -> {
          Tensor ridges = ridges(sobel(image));
          return Regions.touching(ridges.greater(low), ridges.greater(high), Connectivity.EIGHT);
        });
  }

  /** Canny's edges, with Otsu's threshold of each image's magnitudes, and half of that. */
  public static Tensor canny(Tensor image) {
    return Images.withoutGradient(
        "Canny's edges",
        List.of(image),
        () -> {
          Slopes slopes = sobel(image);
          Tensor high = Images.overPixels(Histograms.otsuThreshold(slopes.magnitude().eval()));
          Tensor ridges = ridges(slopes);
          return Regions.touching(
              ridges.greater(high.divide(2)), ridges.greater(high), Connectivity.EIGHT);
        });
  }

  private static Tensor ridges(Slopes slopes) {
    return NonMaximumSuppression.of(slopes.x(), slopes.y());
  }
}
