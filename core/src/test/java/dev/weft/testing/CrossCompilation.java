package dev.weft.testing;

import static org.junit.jupiter.api.Assertions.assertAll;

import dev.weft.Device;
import dev.weft.Internals;
import dev.weft.internal.cpp.CppSource;
import dev.weft.internal.gpu.GpuTarget;
import dev.weft.internal.gpu.KernelBatch;
import dev.weft.internal.ir.Feature;
import dev.weft.internal.ir.Form;
import dev.weft.internal.lang.Body;
import dev.weft.internal.runtime.DeviceInfo;
import dev.weft.internal.runtime.Settings;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * Compiles the kernels that the tests launch with the vendors' real compilers, once the tests have
 * ended. A target gets those of {@code cpu} and of the simulator with its wave size.
 *
 * <ul>
 *   <li>{@code WEFT_CROSS_TARGETS} lists other targets.
 *   <li>{@code WEFT_CROSS_COMPILE} is {@code all} to include generated kernels, or {@code none}.
 *   <li>{@code WEFT_CROSS_BATCHES} is a folder that keeps the batches for other compilers.
 * </ul>
 */
final class CrossCompilation implements AutoCloseable {
  private static final int BATCH = 40;
  private static final String TARGETS = "sm_90,gfx942";

  private final String mode = Settings.get("cross_compile").orElse("");
  private final Map<GpuTarget, Set<CppSource>> sources = new LinkedHashMap<>();

  CrossCompilation() {
    if (mode.equals("none")) return;
    Stream.of(Settings.get("cross_targets").orElse(TARGETS).split(","))
        .map(GpuTarget::named)
        .filter(target -> Tools.hasCompiler(target.vendor()))
        .forEach(this::observeFor);
  }

  private void observeFor(GpuTarget target) {
    Set<CppSource> kernels = ConcurrentHashMap.newKeySet();
    sources.put(target, kernels);
    for (String device : List.of("cpu", "sim:wave" + target.machine().waveSize()))
      Internals.runtime(Device.of(device))
          .launcher()
          .observe((form, body) -> collect(target, form, body, kernels));
  }

  private void collect(GpuTarget target, Form form, Body body, Set<CppSource> kernels) {
    boolean generated =
        !body.kernel().getClass().getClassLoader().equals(getClass().getClassLoader());
    if (generated && !mode.equals("all")) return;
    CppSource source = target.source(form, body);
    boolean refused =
        source.sharedBytes() > DeviceInfo.SMALL_SHARED_BYTES
            && !target.machine().has(Feature.LARGE_SHARED_MEMORY);
    if (!refused) kernels.add(source);
  }

  @Override
  public void close() {
    assertAll(
        "Cross-compilation", sources.keySet().stream().map(target -> () -> compileFor(target)));
  }

  private void compileFor(GpuTarget target) {
    // Sorted, so that the next run makes the same batches and finds them in the cache.
    List<KernelBatch> batches =
        sources.get(target).stream()
            .sorted(Comparator.comparing(CppSource::function))
            .gather(Gatherers.windowFixed(BATCH))
            .map(kernels -> KernelBatch.of(target, kernels))
            .toList();
    Settings.get("cross_batches")
        .ifPresent(folder -> batches.forEach(batch -> batch.save(Path.of(folder))));
    if (!batches.isEmpty()) KernelBatch.verifyAll(batches);
  }
}
