package dev.weft.internal.gpu;

import dev.weft.internal.cpp.CppSource;
import dev.weft.internal.runtime.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Turns C++ into machine code for one architecture, through the cache. It needs no GPU. */
public final class GpuCompiler {
  private final Vendor vendor;
  private final List<String> options;
  private final CodeCache cache;

  public GpuCompiler(Vendor vendor, String architecture, CodeCache cache) {
    this.vendor = vendor;
    this.options = vendor.compilerOptions(architecture);
    this.cache = cache;
  }

  public static boolean isInstalled(Vendor vendor) {
    return RuntimeCompiler.of(vendor).isPresent();
  }

  public byte[] compile(CppSource source) {
    String text = source.text();
    RuntimeCompiler compiler =
        RuntimeCompiler.of(vendor)
            .orElseThrow(() -> new IllegalStateException(vendor.missingCompiler()));
    String key = CodeCache.key(compiler.version(), String.join(" ", options), text);
    String file = source.symbol() + "-" + key.substring(0, 8) + source.dialect().extension();
    Settings.get("dump").ifPresent(folder -> dump(Path.of(folder, file), text));
    return cache.get(key, () -> compiler.compile(text, file, options));
  }

  private static void dump(Path file, String text) {
    try {
      AtomicFiles.write(file, text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file + ", which WEFT_DUMP asks for", e);
    }
  }
}
