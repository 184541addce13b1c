package dev.weft.internal.gpu;

import dev.weft.internal.io.AtomicFiles;
import dev.weft.internal.runtime.Settings;
import dev.weft.internal.trace.Log;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Machine code on disk. An entry starts with a digest of its name and contents, and is written
 * atomically, so a damaged, read-only or contended cache only costs a compilation.
 */
public final class CodeCache {
  private static final int DIGEST_BYTES = 32;

  private final Path folder;

  public CodeCache(Path root) {
    folder = root.resolve("code");
  }

  /** {@code WEFT_CACHE}, or {@code weft} in the user's cache folder. */
  public static CodeCache standard() {
    String base =
        Optional.ofNullable(System.getenv("XDG_CACHE_HOME"))
            .filter(path -> !path.isBlank())
            .orElse(System.getProperty("user.home") + "/.cache");
    return new CodeCache(Path.of(Settings.get("cache").orElse(base + "/weft")));
  }

  static String key(String... parts) {
    return HexFormat.of()
        .formatHex(digest(String.join("\0", parts), new byte[0]), 0, DIGEST_BYTES / 2);
  }

  /**
   * The code, compiled unless it is here.
   *
   * @param key what the code must do
   * @param variant how it was made, which makes no difference to its meaning
   */
  byte[] get(String key, String variant, Supplier<byte[]> compile) {
    Path file = folder.resolve(key + "-" + variant);
    return read(file)
        .orElseGet(
            () -> {
              Log.debug(() -> "Compiling, as the cache has no " + file);
              byte[] code = compile.get();
              try {
                AtomicFiles.write(
                    file,
                    ByteBuffer.allocate(DIGEST_BYTES + code.length)
                        .put(digest(file.getFileName().toString(), code))
                        .put(code)
                        .array());
              } catch (IOException e) {
                Log.debug(() -> "Cannot write to the kernel cache: " + e);
              }
              return code;
            });
  }

  /** Any variant of the code. */
  Optional<byte[]> findAny(String key) {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().startsWith(key + "-"))
          .sorted()
          .flatMap(file -> read(file).stream())
          .findFirst();
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  private static Optional<byte[]> read(Path file) {
    try {
      byte[] entry = Files.readAllBytes(file);
      byte[] code = Arrays.copyOfRange(entry, Math.min(DIGEST_BYTES, entry.length), entry.length);
      return Optional.of(code)
          .filter(
              _ ->
                  Arrays.equals(
                      Arrays.copyOf(entry, DIGEST_BYTES),
                      digest(file.getFileName().toString(), code)));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  private static byte[] digest(String text, byte[] bytes) {
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      sha.update(text.getBytes(StandardCharsets.UTF_8));
      return sha.digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
