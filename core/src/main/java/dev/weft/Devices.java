package dev.weft;

import dev.weft.internal.cpu.CpuBackend;
import dev.weft.internal.gpu.Driver;
import dev.weft.internal.gpu.Exporter;
import dev.weft.internal.gpu.GpuTarget;
import dev.weft.internal.gpu.Vendor;
import dev.weft.internal.jvm.JvmBackend;
import dev.weft.internal.runtime.Backend;
import dev.weft.internal.runtime.Settings;
import dev.weft.internal.sim.SimBackend;
import dev.weft.internal.trace.Log;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds devices. A driver is loaded only when it is asked for. */
final class Devices {
  private static final Pattern GPU_NAME = Pattern.compile("([a-z]+)(?::(\\d{1,4}))?");
  private static final Map<String, Supplier<Backend>> ON_HOST = new LinkedHashMap<>();
  private static final Map<String, Device> OPENED = new ConcurrentHashMap<>();
  private static final Map<Vendor, Gpus> PROBED = new ConcurrentHashMap<>();

  static {
    ON_HOST.put(
        "cpu",
        () -> Settings.get("export_targets").map(Devices::exporting).orElseGet(CpuBackend::new));
    ON_HOST.put("jvm", () -> new JvmBackend());
    for (int waveSize : new int[] {32, 64})
      ON_HOST.put("sim:wave" + waveSize, () -> new SimBackend(waveSize, KernelCheckException::new));
  }

  /** A vendor's GPUs, or why there are none. */
  private record Gpus(@Nullable Driver driver, int count, String whyNone) {}

  private Devices() {}

  static Device best() {
    Optional<String> chosen = Settings.get("device");
    if (chosen.isPresent()) return named(chosen.get());
    for (Vendor vendor : Vendor.values()) {
      if (gpus(vendor).count > 0) return gpu(vendor, 0);
    }
    return named("cpu");
  }

  static Device named(String given) {
    String name = given.strip().toLowerCase(Locale.ROOT);
    Supplier<Backend> onHost = ON_HOST.get(name);
    if (onHost != null) return OPENED.computeIfAbsent(name, _ -> new Device(onHost.get()));
    Matcher gpu = GPU_NAME.matcher(name);
    for (Vendor vendor : Vendor.values()) {
      if (gpu.matches() && gpu.group(1).equals(vendor.id()))
        return gpu(vendor, gpu.group(2) == null ? 0 : Integer.parseInt(gpu.group(2)));
    }
    Stream<String> known =
        Stream.concat(
            Stream.of(Vendor.values())
                .flatMap(vendor -> Stream.of(vendor.id(), vendor.id() + ":N")),
            ON_HOST.keySet().stream());
    throw new IllegalArgumentException(
        "There is no device named '"
            + given
            + "'. The names are "
            + known.collect(Collectors.joining(", ")));
  }

  static List<Device> all() {
    List<Device> all = new ArrayList<>();
    for (Vendor vendor : Vendor.values()) {
      for (int ordinal = 0; ordinal < gpus(vendor).count; ordinal++) all.add(gpu(vendor, ordinal));
    }
    for (String name : ON_HOST.keySet()) all.add(named(name));
    return List.copyOf(all);
  }

  static Map<String, String> absent() {
    Map<String, String> absent = new LinkedHashMap<>();
    for (Vendor vendor : Vendor.values()) {
      if (gpus(vendor).count == 0) absent.put(vendor.id(), gpus(vendor).whyNone);
    }
    return Collections.unmodifiableMap(absent);
  }

  /**
   * For {@code weft compile}: the CPU poses as the targets, and compiles each kernel for them too.
   */
  private static CpuBackend exporting(String names) {
    List<GpuTarget> targets = Stream.of(names.split(",", -1)).map(GpuTarget::named).toList();
    return new CpuBackend(
        targets.getFirst().machine(),
        new Exporter(targets, Path.of(Settings.get("export_folder").orElseThrow()))::export);
  }

  private static Device gpu(Vendor vendor, int ordinal) {
    String name = vendor.id() + ":" + ordinal;
    Gpus gpus = gpus(vendor);
    Driver driver = gpus.driver;
    if (driver == null || ordinal >= gpus.count) {
      throw new IllegalArgumentException(
          "The device "
              + name
              + " is not available: "
              + (gpus.count == 0
                  ? gpus.whyNone
                  : "the last one is " + vendor.id() + ":" + (gpus.count - 1))
              + ". Choose another, such as cpu");
    }
    return OPENED.computeIfAbsent(name, _ -> new Device(driver.open(ordinal)));
  }

  private static Gpus gpus(Vendor vendor) {
    return PROBED.computeIfAbsent(
        vendor,
        _ -> {
          try {
            Driver driver = Driver.load(vendor, () -> WarmUp.start(vendor));
            return new Gpus(driver, driver.deviceCount(), "the driver found no GPU");
          } catch (IllegalStateException e) {
            Log.debug(() -> "There is no " + vendor.id() + " device: " + e.getMessage());
            return new Gpus(null, 0, String.valueOf(e.getMessage()));
          }
        });
  }
}
