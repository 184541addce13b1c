package dev.weft.tensor;

import dev.weft.Device;
import dev.weft.tensor.internal.files.NpyFiles;
import dev.weft.tensor.internal.ops.Value;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.Deflater;

/**
 * NumPy's .npy and .npz files. Readers take all three versions of the format, both byte orders,
 * Fortran order, and a .npy file inside gzip. Strings come as u8 or u32 with one more axis for
 * their characters. Records, dates and pickled objects are refused.
 *
 * <p>Each {@link IOException} names the file and the fault. Writers replace a file only once the
 * new one is whole. They wait for the device. A tensor that is read belongs to the caller's scope.
 */
public final class NumpyFiles {
  private NumpyFiles() {}

  /** Reads a .npy file of up to 1 GiB of elements, or up to 100 times the file's size. */
  public static Tensor read(Device device, Path file) throws IOException {
    return read(device, file, NpyFiles.defaultLimit(file));
  }

  /** Reads a .npy file, unless its elements take more than {@code maxBytes}. */
  public static Tensor read(Device device, Path file, long maxBytes) throws IOException {
    return new Tensor(NpyFiles.read(device, file, maxBytes));
  }

  /**
   * Reads a .npz file: its tensors by name, in the file's order. Together they can take 1 GiB, or
   * 100 times the file's size.
   */
  public static Map<String, Tensor> readArchive(Device device, Path file) throws IOException {
    return readArchive(device, file, NpyFiles.defaultLimit(file));
  }

  /** Reads a .npz file, unless its members together take more than {@code maxBytes}. */
  public static Map<String, Tensor> readArchive(Device device, Path file, long maxBytes)
      throws IOException {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    NpyFiles.readArchive(device, file, maxBytes)
        .forEach((name, x) -> tensors.put(name, new Tensor(x)));
    return Collections.unmodifiableMap(tensors);
  }

  /**
   * Writes a .npy file.
   *
   * @throws IllegalArgumentException for bf16, which NumPy lacks
   */
  public static void write(Path file, Tensor x) throws IOException {
    NpyFiles.write(file, x.value);
  }

  /** Writes a .npz file without compression. */
  public static void writeArchive(Path file, Map<String, Tensor> tensors) throws IOException {
    NpyFiles.writeArchive(file, values(tensors), Deflater.NO_COMPRESSION);
  }

  /** Writes a compressed .npz file. */
  public static void writeCompressedArchive(Path file, Map<String, Tensor> tensors)
      throws IOException {
    NpyFiles.writeArchive(file, values(tensors), Deflater.DEFAULT_COMPRESSION);
  }

  static Map<String, Value> values(Map<String, Tensor> tensors) {
    Map<String, Value> values = new LinkedHashMap<>();
    tensors.forEach((name, x) -> values.put(name, x.value));
    return values;
  }
}
