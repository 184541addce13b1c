package dev.weft.internal.io;

import dev.weft.internal.process.Settings;
import dev.weft.internal.trace.Log;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * A folder of what could be made again. An entry starts with a checksum of its name and contents,
 * and is written atomically, so a damaged, read-only or contended cache only costs time. Past its
 * limit, the entries that were used longest ago are deleted.
 */
public final class DiskCache {
  private static final int CHECKSUM_CHARS = 16;

  /** The folder is measured at a process's first write, and after this share of the limit. */
  private static final int CHECKS_PER_LIMIT = 16;

  /** Of Weft's entries and their temporary files. The folder may be one that a user chose. */
  private static final Pattern OWN_NAME = Pattern.compile("\\p{XDigit}{16,32}-\\w+|\\.\\w+\\.tmp");

  private final Path folder;
  private final long maxBytes;
  private final AtomicLong untilCheck = new AtomicLong();

  private record Stored(Path file, long bytes, FileTime used) {}

  public DiskCache(Path folder, long maxBytes) {
    this.folder = folder;
    this.maxBytes = maxBytes;
  }

  /** {@code WEFT_CACHE}, or {@code weft} in the user's cache folder. */
  public static Path standardRoot() {
    String base = System.getenv("XDG_CACHE_HOME");
    Path usual =
        base == null || base.isBlank()
            ? Path.of(System.getProperty("user.home"), ".cache", "weft")
            : Path.of(base, "weft");
    Optional<String> chosen = Settings.get("cache");
    return chosen.isPresent() ? Path.of(chosen.get()) : usual;
  }

  /** 64 bits of two polynomials, in hexadecimal. A digest would take a JVM far longer to load. */
  public static String checksum(byte[]... parts) {
    long both = 0;
    for (Checksum sum : List.of(new CRC32(), new CRC32C())) {
      for (byte[] part : parts) sum.update(part);
      both = both << Integer.SIZE | sum.getValue();
    }
    return HexFormat.of().toHexDigits(both);
  }

  public Optional<byte[]> read(String name) {
    File file = folder.resolve(name).toFile();
    try (InputStream in = new FileInputStream(file)) {
      byte[] stated = in.readNBytes(CHECKSUM_CHARS);
      byte[] contents = in.readAllBytes();
      // Its time is that of its last use, unless the cache is read-only.
      boolean _ = file.setLastModified(System.currentTimeMillis());
      return Arrays.equals(stated, seal(name, contents)) ? Optional.of(contents) : Optional.empty();
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  /** The first whole entry whose name starts so. */
  public Optional<byte[]> readAny(String prefix) {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.startsWith(prefix))
          .sorted()
          .flatMap(name -> read(name).stream())
          .findFirst();
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  /** Its name is a hash, a dash and a word. */
  public void write(String name, byte[] contents) {
    ByteBuffer entry = ByteBuffer.allocate(CHECKSUM_CHARS + contents.length);
    try {
      AtomicFiles.write(
          folder.resolve(name), entry.put(seal(name, contents)).put(contents).array());
      if (untilCheck.addAndGet(-contents.length) < 0) evict();
    } catch (IOException | UncheckedIOException e) {
      Log.debug(() -> "Cannot write to the kernel cache: " + e);
    }
  }

  private static byte[] seal(String name, byte[] contents) {
    return checksum(name.getBytes(StandardCharsets.UTF_8), contents)
        .getBytes(StandardCharsets.UTF_8);
  }

  /** Leaves room for what is written until the next check. */
  private void evict() throws IOException {
    untilCheck.set(maxBytes / CHECKS_PER_LIMIT);
    List<Stored> entries;
    try (Stream<Path> files = Files.list(folder)) {
      entries =
          files
              .filter(file -> OWN_NAME.matcher(file.getFileName().toString()).matches())
              .flatMap(DiskCache::measure)
              .sorted(Comparator.comparing(Stored::used).reversed())
              .toList();
    }
    long room = maxBytes - maxBytes / CHECKS_PER_LIMIT;
    for (Stored entry : entries) {
      room -= entry.bytes;
      if (room < 0) Files.deleteIfExists(entry.file);
    }
  }

  /** Nothing, if another process has just deleted it. */
  private static Stream<Stored> measure(Path file) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return Stream.of(new Stored(file, attributes.size(), attributes.lastModifiedTime()));
    } catch (IOException _) {
      return Stream.empty();
    }
  }
}
