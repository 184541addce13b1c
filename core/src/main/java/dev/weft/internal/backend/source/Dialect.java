package dev.weft.internal.backend.source;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A vendor's C++. All that differs is in its prelude, which defines the same functions. */
public final class Dialect {
  private final Class<?> home;
  private final String vendor;
  private final String extension;
  private volatile @Nullable String prelude;

  /** The prelude is in {@code vendor.h} and {@code vendor-matrix.h}, beside the class. */
  public Dialect(Class<?> home, String vendor, String extension) {
    this.home = home;
    this.vendor = vendor;
    this.extension = extension;
  }

  /**
   * What must come before these functions. Matrix units are left out unless used, as some GPUs lack
   * them.
   */
  String prelude(String functions) {
    String common = prelude;
    if (common == null) prelude = common = around("types.h", vendor + ".h", "java.h");
    StringJoiner all = new StringJoiner("\n").add(common);
    if (functions.contains("matrix::"))
      all.add(read(Dialect.class, "formats.h"))
          .add(read(home, vendor + "-matrix.h"))
          .add(read(Dialect.class, "matrix.h"));
    if (functions.contains(TeamCalls.NAMESPACE)) all.add(read(home, vendor + "-team.h"));
    return all.toString();
  }

  private String around(String before, String own, String after) {
    return String.join(
        "\n", read(Dialect.class, before), read(home, own), read(Dialect.class, after));
  }

  public String extension() {
    return extension;
  }

  private static String read(Class<?> beside, String resource) {
    try (InputStream in = Objects.requireNonNull(beside.getResourceAsStream(resource))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
