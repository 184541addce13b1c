package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.F32;

import dev.weft.Const;
import dev.weft.DeviceArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a tensor between its samples, which lie at the positions 0, 1, 2 and so on.
 *
 * {@snippet :
 * Tensor warped = Interpolator.of(Interpolation.LINEAR).sample(image, rows, columns);
 * }
 *
 * <p>{@link Interpolation#NEAREST} and {@link Interpolation#LOWER} keep the type. The others
 * promote it with f32. A position that is NaN gives NaN, or 0 for integers. There is no gradient.
 */
public final class Interpolator {
  private final Interpolation interpolation;
  private final Padding padding;
  private final @Nullable Number outside;

  private Interpolator(Interpolation interpolation, Padding padding, @Nullable Number outside) {
    this.interpolation = Objects.requireNonNull(interpolation, "interpolation");
    this.padding = Objects.requireNonNull(padding, "padding");
    this.outside = outside;
  }

  /** With {@link Padding#EDGE}. */
  public static Interpolator of(Interpolation interpolation) {
    return new Interpolator(interpolation, Padding.EDGE, null);
  }

  /** With these samples beyond the ends of the axes. */
  public Interpolator withPadding(Padding padding) {
    return new Interpolator(interpolation, padding, outside);
  }

  /** With this result for a position that is before the first sample, after the last, or NaN. */
  public Interpolator withOutside(Number value) {
    return new Interpolator(interpolation, padding, Objects.requireNonNull(value, "value"));
  }

  /**
   * The values at the same positions in each item of a batch.
   *
   * @param positions one tensor for each of the last one to three axes. They broadcast together,
   *     and their shape replaces those axes. Lazy ones take no memory
   */
  public Tensor sample(Tensor x, Tensor... positions) {
    long[] batch = batchOf(x, positions);
    long[] own = Extents.broadcast(positions);
    return sample(x, positions, Extents.append(batch, own), own);
  }

  /**
   * Like {@link #sample}, with positions of its own for each item. Their first axes are those of
   * the batch, or of length 1.
   */
  public Tensor sampleEach(Tensor x, Tensor... positions) {
    long[] batch = batchOf(x, positions);
    long[] own = Extents.broadcast(positions);
    long[] shape = own.length < batch.length ? null : Extents.splice(own, 0, batch.length, batch);
    if (shape == null || !Arrays.equals(shape, Extents.broadcast(shape, own)))
      throw Extents.mismatch("The positions must start with the batch's axes", x, positions[0]);
    return sample(x, positions, shape, shape);
  }

  private static long[] batchOf(Tensor x, Tensor[] positions) {
    if (positions.length < 1 || positions.length > Math.min(Stencil.MAX_AXES, x.rank()))
      throw Extents.mismatch(
          "Positions are for 1 to 3 of a tensor's axes, not for " + positions.length, x);
    Extents.requireSameDevice(x, positions[0]);
    Reductions.requireElements(x, IntStream.range(x.rank() - positions.length, x.rank()).toArray());
    for (Tensor position : positions) Takes.REALS.require("Interpolation", position);
    return Arrays.copyOf(x.shape(), x.rank() - positions.length);
  }

  private Tensor sample(Tensor x, Tensor[] positions, long[] shape, long[] positionShape) {
    List<Tensor> inputs = new ArrayList<>(List.of(positions));
    inputs.addFirst(x);
    return Gradients.refusing(
        "interpolation",
        inputs,
        () -> Results.scoped(() -> compute(x, positions, shape, positionShape)));
  }

  private Tensor compute(Tensor x, Tensor[] positions, long[] shape, long[] positionShape) {
    ScalarType type = interpolation.taps() == 1 ? x.type() : x.type().promote(F32);
    ScalarType real = Arrays.stream(positions).map(Tensor::type).reduce(F32, ScalarType::promote);
    int first = x.rank() - positions.length;
    Object beyond =
        Scalars.element(type, Objects.requireNonNullElse(outside, type.isExact() ? 0 : Double.NaN));
    Resampling.Border border = new Resampling.Border(padding, Const.of(outside != null), beyond);
    Tensor[] cast = new Tensor[positions.length];
    Arrays.setAll(cast, i -> positions[i].as(real, positionShape));
    long items = Extents.size(x.shape(), 0, first);
    return Results.computed(
        x.device(),
        type,
        shape,
        output -> {
          try (DeviceArray<Object> samples = x.borrow()) {
            Resampling.fused(
                cast,
                axes ->
                    new Resampling(interpolation, border, samples, x.type(), type, real, axes)
                        .launch(output, items, !Arrays.equals(shape, positionShape)),
                Arrays.copyOfRange(x.shape(), first, x.rank()));
          }
        });
  }
}
