package dev.weft.internal.backend.gpu;

import dev.weft.internal.backend.source.CppSource;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.foreign.NativeLibrary.Platform;
import dev.weft.internal.foreign.Toolkit;
import dev.weft.internal.io.AtomicFiles;
import dev.weft.internal.process.Settings;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;

/** Turns C++ into machine code for one target, through the cache. It needs no GPU. */
public final class GpuCompiler {
  private final GpuTarget target;
  private final Toolkit toolkit;
  private final CodeCache cache;

  /** For code that may run elsewhere. */
  public GpuCompiler(GpuTarget target, CodeCache cache) {
    this(target, target.vendor().toolkit(target.architecture(), false), cache);
  }

  GpuCompiler(GpuTarget target, Toolkit toolkit, CodeCache cache) {
    this.target = target;
    this.toolkit = toolkit;
    this.cache = cache;
  }

  public static boolean isInstalled(Vendor vendor) {
    return RuntimeCompiler.of(vendor, vendor.toolkit()).isPresent();
  }

  private String missing() {
    return toolkit.explain(target.vendor().compiler().missing(Platform.HERE));
  }

  Optional<RuntimeCompiler> installed() {
    return RuntimeCompiler.of(target.vendor(), toolkit);
  }

  boolean knowsTarget() {
    return installed().filter(found -> found.targets().contains(target.family())).isPresent();
  }

  /** Refuses a target that the installed compiler lacks, which would crash hipRTC. */
  public void checkTarget() {
    RuntimeCompiler compiler =
        installed().orElseThrow(() -> new IllegalArgumentException(missing()));
    if (!compiler.targets().contains(target.family())) {
      throw new IllegalArgumentException(
          compiler.version()
              + " cannot compile for "
              + target.family()
              + ". It knows "
              + String.join(", ", compiler.targets()));
    }
    target.vendor().compiler().checkVariant(target);
  }

  public byte[] compile(CppSource source) {
    return compile(name(source), source.text());
  }

  /** A name for the kernel's files, which differs if its code does. */
  public String name(CppSource source) {
    return source.symbol() + "-" + CodeCache.key(source.text()).substring(0, 8);
  }

  /** Without a compiler, it takes what any version of one has left in the cache. */
  public byte[] compile(String name, String text) {
    Vendor vendor = target.vendor();
    String file = name + vendor.dialect().extension();
    Settings.get("dump")
        .ifPresent(
            folder ->
                AtomicFiles.writeOrThrow(
                    Path.of(folder, file), text.getBytes(StandardCharsets.UTF_8)));
    String key = CodeCache.key(String.join(" ", vendor.compiler().options(target.family())), text);
    RuntimeCompiler compiler = installed().orElse(null);
    if (compiler == null)
      return cache
          .findAny(key)
          .orElseThrow(() -> new CompileError(name + " is not in the cache, and " + missing()));
    return cache.get(
        key,
        CodeCache.key(compiler.version(), target.architecture()),
        () -> {
          try {
            checkTarget();
          } catch (IllegalArgumentException e) {
            throw new CompileError(String.valueOf(e.getMessage()));
          }
          return compiler.compile(text, file, vendor.compiler().options(target.architecture()));
        });
  }
}
