package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.SharedTile;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The windows of a convolution, in an input whose channels are last. A row of a tile is some
 * channels of one pixel.
 *
 * @param pixels a row for each pixel, and a column for each channel
 * @param matrices with {@code places} and {@code taps}, gives the number of such a row
 * @param channels gives the column of an element of a window
 * @param consecutive whether the places are rows that follow each other, which load faster
 */
@Unchecked
record GatheredRows(
    DeviceArray<Object> pixels,
    IndexMap matrices,
    IndexMap places,
    IndexMap taps,
    IndexMap channels,
    Const<Boolean> alongDepth,
    Const<Boolean> consecutive)
    implements TileSource {
  /** The channels are the last axis of the factor's lines or of its depth. */
  static TileSource[] of(Device device, Factor factor, boolean inPieces) {
    boolean alongDepth = factor.runsAlongDepth();
    Factor.Axes axes = factor.axes();
    Strided window = alongDepth ? axes.depths() : axes.lines();
    long channels = window.shape()[window.rank() - 1];
    DeviceArray<Object> memory = Objects.requireNonNull(factor.elements().memory());
    IndexMap places = inRows(alongDepth ? axes.lines() : axes.depths(), channels);
    long[] table = {1, memory.length() / channels, channels};
    return (inPieces
            ? AlignedCopies.of(device, factor, Strided.dense(table), true)
            : Stream.of(memory))
        .map(
            pixels ->
                new GatheredRows(
                    pixels.reshape(table[1], channels),
                    inRows(axes.matrices(), channels),
                    places,
                    inRows(window, channels),
                    new IndexMap(
                        Strided.line(window.size() / channels, 0).then(Strided.line(channels, 1))),
                    Const.of(alongDepth),
                    Const.of(places.layout().isIdentity())))
        .toArray(TileSource[]::new);
  }

  private static IndexMap inRows(Strided part, long channels) {
    long[] strides = LongStream.of(part.strides()).map(stride -> stride / channels).toArray();
    return new IndexMap(new Strided(part.shape(), strides, 0));
  }

  @Override
  public boolean runsAlongDepth() {
    return alongDepth.get();
  }

  @Override
  public int widestTile() {
    return (int) Long.lowestOneBit(pixels.extent(1));
  }

  /** Places past the end give other pixels, which meet zeros or make sums that are dropped. */
  @Override
  public IntConsumer loader(SharedTile<Object> tile, int batch, int line) {
    long matrix = matrices.position(batch);
    return k -> {
      int place = runsAlongDepth() ? line : k;
      int element = runsAlongDepth() ? k : line;
      long first = matrix + taps.position(element);
      // The mask changes nothing, but shows the compiler that the rows are aligned.
      int column = (int) channels.position(element) & -tile.columns();
      if (consecutive.get()) tile.load(pixels, first + place, column);
      else tile.loadRows(pixels, i -> first + places.position(place + i), column);
    };
  }
}
