package dev.weft.internal.cpp;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** A vendor's C++. All that differs is in its prelude, which defines the same functions. */
public enum Dialect {
  CUDA("cuda", ".cu"),
  HIP("hip", ".hip");

  private final String vendor;
  private final String prelude;
  private final String extension;

  Dialect(String vendor, String extension) {
    this.vendor = vendor;
    this.prelude = read("types.h") + "\n" + read(vendor + ".h") + "\n" + read("java.h");
    this.extension = extension;
  }

  /**
   * What must come before these functions. Matrix units are left out unless used, as some GPUs lack
   * them.
   */
  String prelude(String functions) {
    return functions.contains("matrix::")
        ? prelude + "\n" + read(vendor + "-matrix.h") + "\n" + read("matrix.h")
        : prelude;
  }

  public String extension() {
    return extension;
  }

  private static String read(String resource) {
    try (InputStream in = Objects.requireNonNull(Dialect.class.getResourceAsStream(resource))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
