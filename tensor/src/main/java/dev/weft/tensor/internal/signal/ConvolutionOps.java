package dev.weft.tensor.internal.signal;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Windows;
import dev.weft.tensor.internal.linalg.ProductOps;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Convolutions as a {@link Correlation}, and layers as matrix products. */
public final class ConvolutionOps {
  private ConvolutionOps() {}

  public static Value convolve(Value x, Value weights, ConvolutionSettings options) {
    int count = Correlation.axisCount(weights, options);
    return Results.scoped(
        () -> Correlation.of(x, Correlation.mirrored(weights, count), options).compute());
  }

  public static Value correlate(Value x, Value weights, ConvolutionSettings options) {
    return Results.scoped(
        () -> {
          Value taps = weights.type().isComplex() ? weights.conjugate() : weights;
          return Correlation.of(x, taps, options).compute();
        });
  }

  public static Value separable(Value x, List<Value> vectors, ConvolutionSettings options) {
    int count = vectors.size();
    if (count < 1 || count > Windows.MAX_AXES || (options.axes() != 0 && options.axes() != count))
      throw new IllegalArgumentException(
          "A separable convolution takes a vector for each of 1 to 3 axes, not " + count);
    vectors.forEach(vector -> Checks.requireRank("A separable convolution", vector, 1));
    ElementType type =
        vectors.stream().map(Value::type).reduce(x.type(), ElementType::promote).fractional();
    ConvolutionSettings pass = options.withAxes(count);
    return Results.scoped(
        () -> {
          Value y = x.cast(type.widened());
          for (int axis = 0; axis < count; axis++) {
            long[] shape = new long[count];
            Arrays.fill(shape, 1);
            shape[axis] = vectors.get(axis).size();
            try (Value input = y) {
              y = convolve(input, vectors.get(axis).reshape(shape), pass);
            }
          }
          return y.type() == type ? y : y.cast(type);
        });
  }

  public static Value layer(Value x, Value weights, PatchSpacing options) {
    int count = weights.rank() - 2;
    if (count < 1 || count > Windows.MAX_AXES || x.rank() <= count)
      throw Checks.mismatch(
          "A layer takes [..., channels, axes...] and [outputs, channels, window...], with 1 to 3"
              + " axes",
          x,
          weights);
    int channelAxis = x.rank() - count - 1;
    long channels = x.extent(channelAxis);
    long outputs = weights.extent(0);
    long groups = channels / Math.max(1, weights.extent(1));
    if (groups < 1 || groups * weights.extent(1) != channels || outputs % groups != 0)
      throw Checks.mismatch("The channels and outputs do not divide into groups", x, weights);
    long[] window = Arrays.copyOfRange(weights.shape(), 2, weights.rank());
    Im2col patches = Im2col.of(window, options);
    long[] places = patches.places(x.shape());
    long depth = weights.extent(1) * Extents.size(window);
    long items = Extents.size(x.shape(), 0, channelAxis);
    ElementType type = x.type().promote(weights.type()).fractional();
    long[] shape =
        Extents.append(Extents.splice(x.shape(), channelAxis, x.rank(), outputs), places);
    return Results.scoped(
        () -> {
          Value input = x.as(type);
          Value filters = weights.as(type);
          // Windows of one element, side by side, are the input itself.
          boolean pointwise =
              Stream.of(patches.steps())
                  .allMatch(s -> s.window() == 1 && s.stride() == 1 && s.padding() == 0);
          long[] axes = Arrays.copyOfRange(x.shape(), channelAxis + 1, x.rank());
          Value planes =
              input.reshape(Extents.splice(axes, 0, 0, items, groups, weights.extent(1)));
          Value grouped =
              filters.reshape(Extents.splice(weights.shape(), 0, 1, groups, outputs / groups));
          Value depthwise = DepthwiseLayer.of(planes, grouped, patches.steps(), shape);
          if (depthwise != null) return depthwise;
          if (!pointwise && ImplicitLayer.suits(planes, grouped, patches.steps(), places))
            return ImplicitLayer.of(planes, grouped, patches.steps(), places, shape);
          Value windows =
              (pointwise ? input : patches.unwrap(input))
                  .reshape(items, groups, depth, Extents.size(places));
          Value matrices = filters.reshape(groups, outputs / groups, depth);
          return ProductOps.matmul(matrices, windows).reshape(shape);
        });
  }
}
