package dev.weft.tensor.internal.files;

import static dev.weft.tensor.internal.files.TensorFiles.named;
import static dev.weft.tensor.internal.files.TensorFiles.printable;
import static dev.weft.tensor.internal.files.TensorFiles.replace;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.internal.io.InputFiles;
import dev.weft.tensor.internal.ops.Value;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Opens NumPy's files and archives, and names them in failures. */
public final class NpyFiles {
  private static final String EXTENSION = ".npy";

  /** No deflated data grows by more than this. */
  private static final int MAX_INFLATION = 1032;

  private static final long ALWAYS_ALLOWED_BYTES = 1L << 30;
  private static final int ALLOWED_INFLATION = 100;

  private NpyFiles() {}

  public static Value read(Device device, Path file, long maxBytes) throws IOException {
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = InputFiles.inflated(raw)) {
      long size = Files.isRegularFile(file) ? Files.size(file) : Long.MAX_VALUE / MAX_INFLATION;
      long present = in instanceof GZIPInputStream ? size * MAX_INFLATION : size;
      return NpyStreams.read(device, in, present, maxBytes);
    } catch (IOException e) {
      throw named(file.toString(), e);
    }
  }

  public static Map<String, Value> readArchive(Device device, Path file, long maxBytes)
      throws IOException {
    Map<String, Value> tensors = new LinkedHashMap<>();
    try (var _ = Scope.open();
        ZipFile zip = new ZipFile(file.toFile())) {
      List<? extends ZipEntry> members = zip.stream().filter(NpyFiles::isMember).toList();
      NpyStreams.requireWithin(members.stream().mapToDouble(NpyFiles::size).sum(), maxBytes);
      for (ZipEntry entry : members) {
        String name = entry.getName();
        if (name.endsWith(EXTENSION)) name = name.substring(0, name.length() - EXTENSION.length());
        long present = Math.min(size(entry), Files.size(file) * MAX_INFLATION);
        if (tensors.put(name, readMember(device, zip, entry, present)) != null)
          throw new IOException("it has two arrays named '" + printable(name) + "'");
      }
      tensors.values().forEach(Value::keep);
      return tensors;
    } catch (IOException e) {
      throw named(file.toString(), e);
    }
  }

  public static void write(Path file, Value x) throws IOException {
    replace(file, out -> NpyStreams.write(x, out));
  }

  public static long defaultLimit(Path file) throws IOException {
    return Math.max(ALWAYS_ALLOWED_BYTES, ALLOWED_INFLATION * Files.size(file));
  }

  /** Folders are not, nor what macOS adds when it compresses files. */
  private static boolean isMember(ZipEntry entry) {
    return !entry.isDirectory()
        && !entry.getName().startsWith("__MACOSX/")
        && !entry.getName().endsWith(".DS_Store");
  }

  private static long size(ZipEntry entry) {
    return Math.max(0, entry.getSize());
  }

  private static Value readMember(Device device, ZipFile zip, ZipEntry entry, long present)
      throws IOException {
    try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
      Value x = NpyStreams.read(device, in, present, present);
      if (in.getChecksum().getValue() != entry.getCrc())
        throw new IOException("its checksum is wrong");
      return x;
    } catch (IOException e) {
      throw named(printable(entry.getName()), e);
    }
  }

  public static void writeArchive(Path file, Map<String, Value> tensors, int level)
      throws IOException {
    replace(
        file,
        out -> {
          try (ZipOutputStream zip = new ZipOutputStream(out)) {
            zip.setLevel(level);
            for (Map.Entry<String, Value> member : tensors.entrySet()) {
              zip.putNextEntry(new ZipEntry(member.getKey() + EXTENSION));
              NpyStreams.write(member.getValue(), zip);
            }
          }
        });
  }
}
