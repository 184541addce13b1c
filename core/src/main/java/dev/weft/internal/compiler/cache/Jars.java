package dev.weft.internal.compiler.cache;

import dev.weft.internal.io.DiskCache;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.CodeSource;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The versions of classes that come from jars: a checksum of the jar's list of checksums. */
final class Jars {
  /** The record that ends a zip file without a comment, and where it has the directory's size. */
  private static final int END_BYTES = 22;

  private static final int END_SIGNATURE = 0x06054B50;
  private static final int DIRECTORY_SIZE = 12;

  private record Jar(File file, String version) {}

  private static final Map<String, Optional<Jar>> KNOWN = new ConcurrentHashMap<>();

  private Jars() {}

  /** Null if the class comes from anywhere else. */
  static @Nullable String versionOf(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    URL location = source == null ? null : source.getLocation();
    if (location == null || !location.getProtocol().equals("file")) return null;
    Optional<Jar> jar = KNOWN.computeIfAbsent(location.getPath(), _ -> read(location));
    return jar.isPresent() ? jar.get().version : null;
  }

  /** A jar that was replaced while the JVM ran may not hold the classes that it has loaded. */
  static boolean areAsAtTheStart() {
    for (Optional<Jar> jar : KNOWN.values()) {
      if (jar.isPresent() && !isOlder(jar.get().file, Start.TIME)) return false;
    }
    return true;
  }

  private static final class Start {
    static final Instant TIME = ProcessHandle.current().info().startInstant().orElse(Instant.MIN);
  }

  private static boolean isOlder(File file, Instant time) {
    try {
      BasicFileAttributes times = Files.readAttributes(file.toPath(), BasicFileAttributes.class);
      return times.lastModifiedTime().toInstant().isBefore(time)
          && times.creationTime().toInstant().isBefore(time);
    } catch (IOException _) {
      return false;
    }
  }

  private static Optional<Jar> read(URL location) {
    try {
      File file = new File(location.toURI());
      try (RandomAccessFile zip = new RandomAccessFile(file, "r")) {
        ByteBuffer end = ByteBuffer.wrap(tail(zip, END_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        int size = end.getInt(DIRECTORY_SIZE);
        if (end.getInt(0) != END_SIGNATURE || size <= 0) return Optional.empty();
        // A large archive has up to this much more between the two.
        byte[] directory = tail(zip, (int) Math.min(size + 256L, zip.length()));
        return Optional.of(new Jar(file, DiskCache.checksum(directory)));
      }
    } catch (IOException | URISyntaxException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  private static byte[] tail(RandomAccessFile file, int size) throws IOException {
    byte[] bytes = new byte[size];
    file.seek(file.length() - size);
    file.readFully(bytes);
    return bytes;
  }
}
