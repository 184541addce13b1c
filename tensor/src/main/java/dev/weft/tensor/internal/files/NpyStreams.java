package dev.weft.tensor.internal.files;

import static dev.weft.tensor.internal.files.TensorFiles.PIECE_BYTES;
import static dev.weft.tensor.internal.files.TensorFiles.bytesOf;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/** One array of NumPy's format, moved between a stream and a device in pieces. */
final class NpyStreams {
  private NpyStreams() {}

  /**
   * Reads to the stream's end, where gzip tests its checksum.
   *
   * @param present the most bytes that the stream can have, so that a header that claims more
   *     allocates nothing
   */
  static Value read(Device device, InputStream in, long present, long maxBytes) throws IOException {
    NpyHeader header = NpyHeader.read(in);
    ElementType type = header.type();
    int[] order = header.storageOrder();
    long total = Extents.size(header.extents()) * type.bytes();
    if (total > present) throw truncated(header, total);
    requireWithin((double) total, maxBytes);
    try (var _ = Scope.open()) {
      Value stored = Results.computed(device, type, Extents.pick(header.extents(), order), _ -> {});
      DeviceArray<Byte> target = bytesOf(stored.array());
      byte[] piece = new byte[(int) Math.min(total, PIECE_BYTES)];
      for (long done = 0; done < total; done += piece.length) {
        int length = (int) Math.min(piece.length, total - done);
        if (in.readNBytes(piece, 0, length) < length) throw truncated(header, total);
        if (header.order() == ByteOrder.BIG_ENDIAN)
          reverseWords(piece, length, type.real().bytes());
        target.slice(done, done + length).copyFrom(MemorySegment.ofArray(piece).asSlice(0, length));
      }
      if (in.read() >= 0)
        throw new IOException(
            "more follows the %s%s of its header. It is damaged, or several arrays were saved to it"
                .formatted(type, header.shape()));
      // Reversing the axes is its own inverse.
      return (header.fortran() ? stored.transpose(order).eval() : stored).keep();
    }
  }

  static void requireWithin(double bytes, long maxBytes) throws IOException {
    if (bytes > (double) maxBytes)
      throw new IOException(
          "it expands to %d bytes, and the limit is %d. If you trust it, pass a greater maxBytes"
              .formatted((long) bytes, maxBytes));
  }

  static void write(Value x, OutputStream out) throws IOException {
    out.write(NpyHeader.of(x));
    TensorFiles.writeElements(x, out);
  }

  private static void reverseWords(byte[] bytes, int length, int wordBytes) {
    for (int word = 0; word < length; word += wordBytes) {
      for (int low = word, high = word + wordBytes - 1; low < high; low++, high--) {
        byte swapped = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = swapped;
      }
    }
  }

  private static IOException truncated(NpyHeader header, long total) {
    return new EOFException(
        "it ends before the "
            + total
            + " bytes of "
            + header.type()
            + header.shape()
            + " that its header promises");
  }
}
