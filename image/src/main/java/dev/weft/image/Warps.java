package dev.weft.image;

import static dev.weft.tensor.ScalarType.F64;

import dev.weft.image.internal.pixels.Checks;
import dev.weft.image.internal.pixels.Images;
import dev.weft.math.Mat3d;
import dev.weft.math.Vec3d;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Interpolator;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;

/**
 * Geometric transforms. The interpolator says what lies between and beyond the pixels. Integers are
 * rounded and clamped to their type. Nothing smooths an image that shrinks: blur it first.
 */
public final class Warps {
  /** A canvas does not grow for a corner that passes a pixel only by rounding. */
  private static final double SLACK = 1e-6;

  private static final double STEPS_PER_PIXEL = 0x1p32;

  private Warps() {}

  /**
   * Stretches images to a size, so that the outer edges of their pixels meet.
   *
   * @return {@code [batch..., rows, columns]}
   */
  public static Tensor resize(Tensor image, long rows, long columns, Interpolator interpolator) {
    requireSizes(image, rows, columns);
    return Images.scoped(
        () ->
            sample(
                image,
                interpolator,
                stretched(image, -2, rows).expandDims(1),
                stretched(image, -1, columns)));
  }

  private static Tensor stretched(Tensor image, int axis, long length) {
    return positions(image, length).add(0.5).multiply(image.extent(axis)).divide(length).add(-0.5);
  }

  /** Turns images around their centre, and keeps their size. */
  public static Tensor rotate(Tensor image, double radians, Interpolator interpolator) {
    Checks.images(image);
    double x = (double) (image.extent(-1) - 1) / 2;
    double y = (double) (image.extent(-2) - 1) / 2;
    return transform(image, PlaneTransform.rotation(radians).about(x, y), interpolator);
  }

  /** Moves each point of the images to where the transform takes it, and keeps their size. */
  public static Tensor transform(
      Tensor image, PlaneTransform transform, Interpolator interpolator) {
    Checks.images(image);
    return transform(image, transform, image.extent(-2), image.extent(-1), interpolator);
  }

  /** Transforms images onto a canvas of this size. */
  public static Tensor transform(
      Tensor image, PlaneTransform transform, long rows, long columns, Interpolator interpolator) {
    requireSizes(image, rows, columns);
    Mat3d back = transform.inverse().matrix;
    return Images.scoped(
        () -> {
          Tensor x = positions(image, columns);
          Tensor y = positions(image, rows).expandDims(1);
          Tensor row = linear(back.y(), x, y);
          Tensor column = linear(back.x(), x, y);
          // An affine transform needs no divisions.
          if (back.z().x() != 0 || back.z().y() != 0 || back.z().z() != 1) {
            Tensor depth = linear(back.z(), x, y);
            row = row.divide(depth);
            column = column.divide(depth);
          }
          return sample(image, interpolator, snapped(row), snapped(column));
        });
  }

  private static Tensor linear(Vec3d row, Tensor x, Tensor y) {
    return x.multiply(row.x()).add(y.multiply(row.y())).add(row.z());
  }

  /** Rounding must not take a position off its pixel, or out of the image, as in a quarter turn. */
  private static Tensor snapped(Tensor positions) {
    return Elementwise.round(positions.multiply(STEPS_PER_PIXEL)).multiply(1 / STEPS_PER_PIXEL);
  }

  /**
   * Transforms images onto the smallest canvas that holds them. Its first pixel is at the start of
   * the transform's {@linkplain PlaneTransform#bounds bounds}.
   *
   * @throws IllegalArgumentException if part of the image goes to infinity
   */
  public static Tensor enclosing(
      Tensor image, PlaneTransform transform, Interpolator interpolator) {
    Checks.images(image);
    double[] bounds = transform.bounds(image.extent(-2), image.extent(-1));
    return transform(
        image,
        transform.then(PlaneTransform.translation(-bounds[0], -bounds[1])),
        (long) (Math.ceil(bounds[3] - bounds[1] - SLACK) + 1),
        (long) (Math.ceil(bounds[2] - bounds[0] - SLACK) + 1),
        interpolator);
  }

  private static void requireSizes(Tensor image, long rows, long columns) {
    Checks.images(image);
    Checks.within("number of rows", rows, 1, Checks.MAX_EXTENT);
    Checks.within("number of columns", columns, 1, Checks.MAX_EXTENT);
  }

  private static Tensor positions(Tensor image, long length) {
    return Tensors.range(image.device(), length).cast(F64);
  }

  private static Tensor sample(Tensor image, Interpolator interpolator, Tensor y, Tensor x) {
    Tensor values = interpolator.sample(image, y, x);
    return values.type() == image.type() ? values : Images.saturated(values, image.type()).eval();
  }
}
