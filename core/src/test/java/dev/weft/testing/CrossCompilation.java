package dev.weft.testing;

import dev.weft.Device;
import dev.weft.Internals;
import dev.weft.internal.cpp.CppSource;
import dev.weft.internal.gpu.CodeCache;
import dev.weft.internal.gpu.GpuCompiler;
import dev.weft.internal.gpu.GpuTarget;
import dev.weft.internal.runtime.Settings;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * Compiles every kernel that the tests launch on {@code cpu} with the vendors' real compilers, once
 * the tests have ended. Generated kernels are left out, unless {@code WEFT_CROSS_COMPILE} is {@code
 * all}; {@code none} turns it off.
 */
final class CrossCompilation implements AutoCloseable {
  private static final int BATCH = 40;
  private static final List<GpuTarget> TARGETS =
      Stream.of(
              Settings.get("cross_targets")
                  .orElse("sm_80,sm_90,gfx90a,gfx942,gfx1100,gfx1201")
                  .split(","))
          .map(GpuTarget::named)
          .toList();

  private final Map<GpuTarget, Set<CppSource>> sources = new ConcurrentHashMap<>();

  CrossCompilation() {
    String mode = Settings.get("cross_compile").orElse("");
    List<GpuTarget> targets =
        TARGETS.stream()
            .filter(target -> !mode.equals("none") && Tools.hasCompiler(target.vendor()))
            .toList();
    Internals.runtime(Device.of("cpu"))
        .launcher()
        .observe(
            (form, body) -> {
              if (!mode.equals("all")
                  && !body.kernel().getClass().getClassLoader().equals(getClass().getClassLoader()))
                return;
              for (GpuTarget target : targets)
                sources
                    .computeIfAbsent(
                        target, _ -> Collections.synchronizedSet(new LinkedHashSet<>()))
                    .add(target.source(form, body));
            });
  }

  @Override
  public void close() {
    sources.forEach(
        (target, kernels) -> {
          GpuCompiler compiler = new GpuCompiler(target, CodeCache.standard());
          kernels.stream().gather(Gatherers.windowFixed(BATCH)).toList().parallelStream()
              .forEach(batch -> compiler.compile(CppSource.batch(batch)));
          System.out.println(
              "Compiled " + kernels.size() + " kernels for " + target.architecture());
        });
  }
}
