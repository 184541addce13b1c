package dev.weft.internal.backend.gpu;

import dev.weft.internal.io.DiskCache;
import dev.weft.internal.trace.Log;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;

/** A GPU's machine code on disk. */
public final class CodeCache {
  private static final int KEY_BYTES = 16;
  private static final long MAX_BYTES = 512L << 20;

  private final DiskCache files;

  public CodeCache(Path root) {
    this(root, MAX_BYTES);
  }

  CodeCache(Path root, long maxBytes) {
    files = new DiskCache(root.resolve("code"), maxBytes);
  }

  public static CodeCache standard() {
    return new CodeCache(DiskCache.standardRoot());
  }

  static String key(String... parts) {
    try {
      byte[] text = String.join("\0", parts).getBytes(StandardCharsets.UTF_8);
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text), 0, KEY_BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  /**
   * The code, compiled unless it is here.
   *
   * @param key what the code must do
   * @param variant how it was made, which makes no difference to its meaning
   */
  byte[] get(String key, String variant, Supplier<byte[]> compile) {
    String name = key + "-" + variant;
    return files
        .read(name)
        .orElseGet(
            () -> {
              Log.debug(() -> "Compiling, as the cache has no " + name);
              byte[] code = compile.get();
              files.write(name, code);
              return code;
            });
  }

  /** Any variant of the code. */
  Optional<byte[]> findAny(String key) {
    return files.readAny(key + "-");
  }
}
