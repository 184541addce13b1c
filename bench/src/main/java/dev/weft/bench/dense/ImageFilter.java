package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Convolutions;
import dev.weft.tensor.Filters;
import dev.weft.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A convolution with zeros beyond the borders, or a median with the image mirrored there. */
public record ImageFilter(String name, Target target, int window, boolean isMedian)
    implements Workload {
  private static final double RELATIVE_TOLERANCE = 2e-6;

  public static ImageFilter convolve() {
    return new ImageFilter("convolve", new Target.Ratio(0.1), 7, false);
  }

  public static ImageFilter median() {
    return new ImageFilter("median", new Target.Ratio(0.08), 5, true);
  }

  @Override
  public Trial prepare(Device device) {
    int side = Workload.isGpu(device) ? 8192 : 512;
    Tensor image = TensorTrials.matrix(device, Inputs.fresh(), side, side);
    Tensor weights = TensorTrials.matrix(device, Inputs.fresh(), window, window);
    return TensorTrials.of(
        "%d x %d on %d x %d f32".formatted(window, window, side, side),
        10,
        () ->
            isMedian
                ? Filters.median(image, window, window)
                : Convolutions.convolve(image, weights),
        result -> {
          float[] pixels = image.toFloatArray();
          float[] taps = weights.toFloatArray();
          IntStream.range(0, side)
              .parallel()
              .forEach(row -> check(result, pixels, taps, side, row));
        });
  }

  private void check(float[] result, float[] pixels, float[] taps, int side, int row) {
    float[] elements = new float[taps.length];
    for (int column = 0; column < side; column++) {
      double sum = 0;
      for (int i = 0; i < elements.length; i++) {
        int y = row + i / window - window / 2;
        int x = column + i % window - window / 2;
        elements[i] = pixels[mirrored(y, side) * side + mirrored(x, side)];
        if (y == mirrored(y, side) && x == mirrored(x, side))
          sum += (double) elements[i] * taps[taps.length - 1 - i];
      }
      int index = row * side + column;
      if (isMedian) {
        Arrays.sort(elements);
        requireClose(index, result[index], elements[elements.length / 2], 0);
      } else {
        requireClose(index, result[index], sum, RELATIVE_TOLERANCE * sum);
      }
    }
  }

  private static int mirrored(int position, int side) {
    return position < 0 ? -1 - position : Math.min(position, 2 * side - 1 - position);
  }
}
