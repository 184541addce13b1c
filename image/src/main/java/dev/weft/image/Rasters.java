package dev.weft.image;

import static dev.weft.tensor.ScalarType.BOOL;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.I16;
import static dev.weft.tensor.ScalarType.U16;
import static dev.weft.tensor.ScalarType.U8;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.tensor.Gradients;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferFloat;
import java.awt.image.DataBufferUShort;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import javax.imageio.ImageTypeSpecifier;

/** Moves samples between the JDK's images and tensors. */
final class Rasters {
  private static final int MAX_JPEG_SIDE = 65_500;

  private Rasters() {}

  /** Where a channel's samples come from. */
  private record Channel(int band, IntUnaryOperator value) {}

  static Tensor toTensor(Device device, BufferedImage image) {
    Raster raster = image.getRaster();
    List<Channel> channels = channels(image);
    ScalarType type = typeOf(image);
    int rows = raster.getHeight();
    int columns = raster.getWidth();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment samples =
          arena.allocate((long) channels.size() * rows * columns * type.bytes(), type.bytes());
      int[] whole = new int[columns];
      float[] real = new float[columns];
      long next = 0;
      for (Channel channel : channels) {
        for (int row = 0; row < rows; row++) {
          if (type == F32) {
            for (float value : raster.getSamples(0, row, columns, 1, channel.band, real))
              samples.setAtIndex(ValueLayout.JAVA_FLOAT, next++, value);
            continue;
          }
          for (int stored : raster.getSamples(0, row, columns, 1, channel.band, whole)) {
            int value = channel.value.applyAsInt(stored);
            if (type == U8) samples.setAtIndex(ValueLayout.JAVA_BYTE, next++, (byte) value);
            else samples.setAtIndex(ValueLayout.JAVA_SHORT, next++, (short) value);
          }
        }
      }
      return channels.size() == 1
          ? Tensor.of(device, type, samples, rows, columns)
          : Tensor.of(device, type, samples, channels.size(), rows, columns);
    }
  }

  private static ScalarType typeOf(BufferedImage image) {
    if (image.getColorModel() instanceof IndexColorModel) return U8;
    int stored = image.getSampleModel().getDataType();
    if (stored == DataBuffer.TYPE_FLOAT) return F32;
    if (stored == DataBuffer.TYPE_SHORT) return I16;
    int bits = Arrays.stream(image.getSampleModel().getSampleSize()).max().orElseThrow();
    return bits > Byte.SIZE ? U16 : U8;
  }

  private static List<Channel> channels(BufferedImage image) {
    if (image.getColorModel() instanceof IndexColorModel palette)
      return lookUpTables(palette).stream().map(table -> new Channel(0, table)).toList();
    List<Channel> channels = new ArrayList<>();
    for (int band = 0; band < image.getRaster().getNumBands(); band++) {
      int bits = image.getSampleModel().getSampleSize(band);
      int top = (1 << bits) - 1;
      channels.add(new Channel(band, bits < Byte.SIZE ? v -> (v * 255 + top / 2) / top : v -> v));
    }
    return List.copyOf(channels);
  }

  /** A function of the index for each channel. A palette of greys has no colour channels. */
  static List<IntUnaryOperator> lookUpTables(IndexColorModel palette) {
    boolean grey =
        IntStream.range(0, palette.getMapSize())
            .allMatch(
                i ->
                    palette.getRed(i) == palette.getGreen(i)
                        && palette.getRed(i) == palette.getBlue(i));
    List<IntUnaryOperator> tables = new ArrayList<>();
    tables.add(palette::getRed);
    if (!grey) tables.addAll(List.of(palette::getGreen, palette::getBlue));
    if (palette.hasAlpha()) tables.add(palette::getAlpha);
    return tables;
  }

  static BufferedImage toImage(Tensor image, ImageFormat format) {
    Checks.images(image);
    ScalarType type = image.type() == BOOL ? U8 : image.type();
    long channels = Colours.channels(image);
    if (image.rank() > 3 || !format.holds(type, channels))
      throw Checks.mismatch(
          format
              + " cannot hold this type or these channels. See ImageFormat, Colours.fromUnit and"
              + " ColourMap",
          image);
    if (image.size() > Integer.MAX_VALUE - Long.BYTES)
      throw Checks.mismatch("A file has fewer than 2^31 samples", image);
    if (format == ImageFormat.JPEG && Math.max(image.extent(-2), image.extent(-1)) > MAX_JPEG_SIDE)
      throw Checks.mismatch("A JPEG has up to " + MAX_JPEG_SIDE + " rows and columns", image);
    BufferedImage result =
        ImageTypeSpecifier.createInterleaved(
                ColorSpace.getInstance(channels < 3 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
                IntStream.range(0, (int) channels).toArray(),
                type == U8
                    ? DataBuffer.TYPE_BYTE
                    : type == U16 ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_FLOAT,
                channels % 2 == 0,
                false)
            .createBufferedImage((int) image.extent(-1), (int) image.extent(-2));
    try (var _ = Scope.open()) {
      Tensor pixels = image.type() == BOOL ? image.cast(U8).multiply(255) : Gradients.detach(image);
      (pixels.rank() == 2 ? pixels : pixels.transpose(1, 2, 0))
          .copyInto(segmentOf(result.getRaster().getDataBuffer()));
    }
    return result;
  }

  private static MemorySegment segmentOf(DataBuffer buffer) {
    return switch (buffer) {
      case DataBufferByte bytes -> MemorySegment.ofArray(bytes.getData());
      case DataBufferUShort shorts -> MemorySegment.ofArray(shorts.getData());
      default -> MemorySegment.ofArray(((DataBufferFloat) buffer).getData());
    };
  }
}
