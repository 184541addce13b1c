package dev.weft.tensor.internal.files;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.internal.io.AtomicFiles;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Value;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Objects;

/** What the formats share: writing elements, and naming files in failures. */
final class TensorFiles {
  static final int PIECE_BYTES = 16 << 20;

  private TensorFiles() {}

  /** Little-endian and row-major. */
  static void writeElements(Value x, OutputStream out) throws IOException {
    try (var _ = Scope.open();
        DeviceArray<Object> memory = x.borrow()) {
      DeviceArray<Byte> source =
          bytesOf(memory.isContiguous() ? memory : Autograd.ignoring(x.device(), memory::copy));
      byte[] piece = new byte[(int) Math.min(source.length(), PIECE_BYTES)];
      for (long done = 0; done < source.length(); done += piece.length) {
        int length = (int) Math.min(piece.length, source.length() - done);
        source.slice(done, done + length).copyInto(MemorySegment.ofArray(piece).asSlice(0, length));
        out.write(piece, 0, length);
      }
    }
  }

  static DeviceArray<Byte> bytesOf(DeviceArray<?> contiguous) {
    return contiguous.reshape(contiguous.length()).reinterpret(DType.I8);
  }

  static String printable(String name) {
    return "%.80s".formatted(name).replaceAll("\\p{C}", "?");
  }

  static void replace(Path file, AtomicFiles.Contents contents) throws IOException {
    try {
      AtomicFiles.write(file, contents);
    } catch (IOException e) {
      throw named(file.toString(), e);
    }
  }

  /**
   * The file system's own exceptions have the name already, and callers tell them by their class.
   */
  static IOException named(String name, IOException e) {
    if (e instanceof FileSystemException) return e;
    return new IOException(
        name + ": " + Objects.requireNonNullElse(e.getMessage(), "it ends early"), e);
  }
}
