package dev.weft.internal.cpp;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** A vendor's C++. All that differs is in its prelude, which defines the same functions. */
public enum Dialect {
  CUDA("cuda.h", ".cu"),
  HIP("hip.h", ".hip");

  private final String prelude;
  private final String extension;

  Dialect(String resource, String extension) {
    this.prelude = read("types.h") + "\n" + read(resource) + "\n" + read("java.h");
    this.extension = extension;
  }

  String prelude() {
    return prelude;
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
