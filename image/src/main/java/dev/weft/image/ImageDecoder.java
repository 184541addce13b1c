package dev.weft.image;

import dev.weft.internal.io.InputFiles;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import javax.imageio.IIOException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.plugins.tiff.BaselineTIFFTagSet;
import javax.imageio.plugins.tiff.TIFFDirectory;
import javax.imageio.plugins.tiff.TIFFField;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.jspecify.annotations.Nullable;

/** ImageIO's readers, held to a limit, to raw samples, and to whole files. */
final class ImageDecoder {
  private static final long BYTES_FOR_METADATA = 64 << 20;

  private ImageDecoder() {}

  static boolean recognizes(InputStream in) throws IOException {
    try (ImageInputStream stream = open(in, BYTES_FOR_METADATA)) {
      return readerOf(stream) != null;
    }
  }

  /** The stream must support marks. */
  static BufferedImage decode(InputStream in, int maxSamples) throws IOException {
    try (ImageInputStream stream = open(in, (long) Float.BYTES * maxSamples + BYTES_FOR_METADATA)) {
      ImageReader reader = readerOf(stream);
      if (reader == null) throw new IOException("It is not a PNG, JPEG, BMP or classic TIFF image");
      try {
        reader.setInput(stream, false, true);
        return read(reader, maxSamples);
      } catch (IIOException | EOFException | RuntimeException e) {
        // The readers report much damage by whatever exception it happens to cause.
        throw new IOException("The image is damaged or of an unsupported kind (" + why(e) + ")", e);
      } finally {
        reader.dispose();
      }
    }
  }

  private static BufferedImage read(ImageReader reader, int maxSamples) throws IOException {
    requireWithin(reader.getWidth(0), reader.getHeight(0), 1, maxSamples);
    boolean isJpeg = reader.getFormatName().equalsIgnoreCase("jpeg");
    ImageTypeSpecifier type = isJpeg ? unconverted(reader) : reader.getImageTypes(0).next();
    requireSupported(type);
    if (reader.getFormatName().matches("(?i)tiff?")) requireKnownNumbers(reader, type);
    int channels =
        type.getColorModel() instanceof IndexColorModel palette
            ? Rasters.lookUpTables(palette).size()
            : type.getNumBands();
    requireWithin(reader.getWidth(0), reader.getHeight(0), channels, maxSamples);
    if (reader.isImageTiled(0))
      requireWithin(reader.getTileWidth(0), reader.getTileHeight(0), channels, maxSamples);

    // A JPEG that ends early is only warned of, and filled with grey.
    List<String> losses = new ArrayList<>();
    reader.addIIOReadWarningListener(
        (_, warning) -> {
          if (warning.matches("(?is).*(premature end|truncated|bad huffman).*"))
            losses.add(warning);
        });
    ImageReadParam settings = reader.getDefaultReadParam();
    settings.setDestinationType(type);
    BufferedImage image = reader.read(0, settings);
    if (!losses.isEmpty()) throw new IOException("The image is damaged: " + losses.getFirst());
    return image;
  }

  /** A JPEG's samples are left alone only if they are read into its own colour profile. */
  private static ImageTypeSpecifier unconverted(ImageReader reader) throws IOException {
    List<ImageTypeSpecifier> types = new ArrayList<>();
    reader.getImageTypes(0).forEachRemaining(types::add);
    for (ImageTypeSpecifier type : types) {
      ColorSpace space = type.getColorModel().getColorSpace();
      if (space.getType() == ColorSpace.TYPE_RGB && !space.isCS_sRGB()) return type;
    }
    return types.getFirst();
  }

  private static void requireSupported(ImageTypeSpecifier type) throws IOException {
    if (type.getColorModel().getColorSpace().getType() == ColorSpace.TYPE_CMYK)
      throw new IOException("CMYK images are not read. Convert it to RGB");
    int bits = type.getSampleModel().getSampleSize(0);
    if (bits > Short.SIZE && type.getSampleModel().getDataType() != DataBuffer.TYPE_FLOAT)
      throw new IOException("Samples have up to 16 bits or are f32, but these have " + bits);
  }

  /** The reader gives the bits of i8 and f16 samples as if they were unsigned. */
  private static void requireKnownNumbers(ImageReader reader, ImageTypeSpecifier type)
      throws IOException {
    TIFFField format =
        TIFFDirectory.createFromMetadata(reader.getImageMetadata(0))
            .getTIFFField(BaselineTIFFTagSet.TAG_SAMPLE_FORMAT);
    int kind = format == null ? 0 : format.getAsInt(0);
    int stored = type.getSampleModel().getDataType();
    if ((kind == BaselineTIFFTagSet.SAMPLE_FORMAT_SIGNED_INTEGER && stored != DataBuffer.TYPE_SHORT)
        || (kind == BaselineTIFFTagSet.SAMPLE_FORMAT_FLOATING_POINT
            && stored != DataBuffer.TYPE_FLOAT))
      throw new IOException("Its samples are signed, but neither i16 nor f32");
  }

  private static void requireWithin(int width, int height, int channels, int maxSamples)
      throws IOException {
    if (width < 1 || height < 1) throw new IOException("The image has no pixels");
    if ((double) width * height * channels > maxSamples)
      throw new IOException(
          "Its header promises %d x %d pixels, which is more than the limit of %d samples"
              .formatted(width, height, maxSamples));
  }

  private static @Nullable ImageReader readerOf(ImageInputStream stream) throws IOException {
    for (Iterator<ImageReader> all = ImageIO.getImageReaders(stream); all.hasNext(); ) {
      ImageReader reader = all.next();
      // That format has no signature, and claims many files that start with zeros.
      if (!reader.getFormatName().equalsIgnoreCase("wbmp")) return reader;
    }
    return null;
  }

  private static ImageInputStream open(InputStream in, long maxBytes) throws IOException {
    try {
      return new MemoryCacheImageInputStream(new Limited(InputFiles.inflated(in), maxBytes));
    } catch (EOFException e) {
      throw new IOException("The gzip data is truncated", e);
    }
  }

  private static String why(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) cause = cause.getCause();
    if (cause instanceof EOFException) return "it ends too early";
    return cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
  }

  /** The readers keep all that they pass over, and read it in blocks. */
  private static final class Limited extends FilterInputStream {
    private final long limit;
    private long count;

    Limited(InputStream in, long limit) {
      super(in);
      this.limit = limit;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      if (count > limit)
        throw new IOException("It is longer than the limit of " + limit + " bytes");
      int read = in.read(buffer, offset, length);
      count += read;
      return read;
    }
  }
}
