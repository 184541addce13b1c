package dev.weft.image.internal.regions;

import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static dev.weft.tensor.ScalarType.U16;
import static dev.weft.tensor.ScalarType.U8;

import dev.weft.DType;
import dev.weft.I64Array;
import dev.weft.image.internal.pixels.Checks;
import dev.weft.image.internal.pixels.Images;
import dev.weft.parallel.Histogram;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;

/**
 * Bins of equal width, for each image of a batch. The caller has a scope.
 *
 * @param lower the start of the first bin, for each image or for all
 * @param byValue whether a pixel's value is the number of its bin
 */
public record Bins(int count, Tensor lower, Tensor upper, boolean byValue) {
  private static final int DEFAULT_BINS = 256;

  public static Bins between(Tensor image, int count, double lower, double upper) {
    return new Bins(
        count,
        Tensors.full(image.device(), F64, lower),
        Tensors.full(image.device(), F64, upper),
        false);
  }

  public static Bins suiting(Tensor image) {
    if (image.type() == U8 || image.type() == U16) {
      int count = 1 << (Byte.SIZE * image.type().bytes());
      Bins each = between(image, count, -0.5, count - 0.5);
      return new Bins(count, each.lower, each.upper, true);
    }
    Tensor x = image.cast(F64);
    return new Bins(
        DEFAULT_BINS,
        Images.finiteExtreme(x, Reduction.MIN),
        Images.finiteExtreme(x, Reduction.MAX),
        false);
  }

  /** Each pixel's bin among those of the whole batch, or -1. */
  public Tensor of(Tensor image) {
    if (Images.count(image) * count > Integer.MAX_VALUE)
      throw Checks.mismatch("A batch has fewer than 2^31 bins, at " + count + " each", image);
    Tensor first =
        Tensors.range(image.device(), Images.count(image))
            .multiply(count)
            .cast(I32)
            .reshape(Images.batchShape(image, 1, 1));
    if (byValue) return first.add(image.cast(I32)).eval();
    Tensor x = image.cast(F64);
    Tensor from = Images.overPixels(lower);
    Tensor to = Images.overPixels(upper);
    // The cast takes the NaN of a constant image to the first bin.
    Tensor unit = Images.roomToSubtract(from, to);
    Tensor start = from.multiply(unit);
    Tensor bin =
        x.multiply(unit)
            .subtract(start)
            .multiply(count)
            .divide(to.multiply(unit).subtract(start))
            .cast(I32);
    return Elementwise.where(
            x.greaterOrEqual(from).and(x.lessOrEqual(to)),
            first.add(bin.minimum(count - 1)),
            bin.scalar(-1))
        .eval();
  }

  public Tensor counts(Tensor pixelBins) {
    I64Array counts = I64Array.uninitialized(lower.device(), Images.count(pixelBins) * count);
    Histogram.count(pixelBins.array(DType.I32), bin -> bin, counts);
    return Tensor.of(counts.reshape(Images.batchShape(pixelBins, count)));
  }
}
