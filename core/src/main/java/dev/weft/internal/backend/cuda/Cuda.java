package dev.weft.internal.backend.cuda;

import dev.weft.internal.backend.gpu.CompilerApi;
import dev.weft.internal.backend.gpu.DriverApi;
import dev.weft.internal.backend.gpu.Vendor;
import dev.weft.internal.backend.gpu.VendorRanges;
import dev.weft.internal.backend.source.Dialect;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.foreign.NativeLibrary.Platform;
import dev.weft.internal.foreign.Toolkit;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** NVIDIA's GPUs. */
public final class Cuda implements Vendor {
  public static final Cuda VENDOR = new Cuda();

  /** As cuDriverGetVersion counts. */
  private static final int CUDA_12 = 12_000;

  private static final int CUDA_13 = 13_000;
  private static final int OLDEST_CARD_OF_13 = 75;
  private static final int OLDEST_CARD_WITH_MATRIX_UNITS = 80;
  private static final int OLDEST_CARD_WITH_EARLY_LAUNCH = 90;

  private final Dialect dialect = new Dialect(Cuda.class, "cuda", ".cu");
  private final CudaDriver driver = new CudaDriver();
  private final Nvrtc compiler = new Nvrtc();

  private Cuda() {}

  @Override
  public String id() {
    return "cuda";
  }

  @Override
  public Dialect dialect() {
    return dialect;
  }

  @Override
  public DriverApi driver() {
    return driver;
  }

  @Override
  public CompilerApi compiler() {
    return compiler;
  }

  @Override
  public boolean isArchitecture(String name) {
    return name.matches("sm_\\d{2,3}");
  }

  @Override
  public Machine machine(String architecture) {
    Set<Feature> features = EnumSet.complementOf(EnumSet.of(Feature.HOST_ATOMICS));
    if (number(architecture) < OLDEST_CARD_WITH_MATRIX_UNITS)
      features.removeAll(
          Set.of(Feature.MATRIX_UNITS, Feature.WIDE_MATRIX_UNITS, Feature.ASYNC_COPIES));
    if (number(architecture) < OLDEST_CARD_WITH_EARLY_LAUNCH) features.remove(Feature.EARLY_LAUNCH);
    // Later cards have other instructions in their place.
    if (!architecture.equals(Nvrtc.HOPPER))
      features.removeAll(Set.of(Feature.MATRIX_TEAMS, Feature.BULK_COPIES, Feature.CLUSTERS));
    return new Machine(32, features, sharedKibibytes(number(architecture)) << 10, false);
  }

  private static int sharedKibibytes(int architecture) {
    return switch (architecture) {
      case 80, 87 -> 163;
      case 90, 100, 103 -> 227;
      default -> architecture < OLDEST_CARD_WITH_MATRIX_UNITS ? 64 : 99;
    };
  }

  @Override
  public List<Path> folders(Platform platform, Map<String, String> variables) {
    return Toolkit.folders(
        platform, variables, List.of("CUDA_PATH", "CUDA_HOME"), "/usr/local/cuda");
  }

  @Override
  public Toolkit toolkit(String architecture, boolean underThisDriver) {
    return toolkit(architecture, underThisDriver ? driver.version().orElse(CUDA_13) : CUDA_13);
  }

  /** CUDA 13 needs a driver from 580 on, and a card from sm_75 on. */
  public Toolkit toolkit(String architecture, int driverVersion) {
    String supported = driverVersion / 1000 + "." + driverVersion % 1000 / 10;
    Toolkit all = toolkit();
    if (driverVersion < CUDA_12)
      return all.withoutNewest(
          2,
          "The driver supports only CUDA %s, and Weft needs 12 or 13: install driver 525 or later."
              .formatted(supported));
    if (number(architecture) < OLDEST_CARD_OF_13)
      return all.withoutNewest(
          1,
          "This card is %s, and CUDA 13 starts at sm_75, so it needs CUDA 12's."
              .formatted(architecture));
    if (driverVersion < CUDA_13)
      return all.withoutNewest(
          1,
          "The driver supports only CUDA %s, so it needs CUDA 12's: CUDA 13 needs driver 580 or later."
              .formatted(supported));
    return all;
  }

  private static int number(String architecture) {
    return Integer.parseInt(architecture.substring("sm_".length()));
  }

  @Override
  public VendorRanges.Library ranges() {
    return new VendorRanges.Library(
        "nvtx",
        Platform.HERE.vendorFiles(
            List.of("libnvtx3interop.so.1", "libnvToolsExt.so.1"), List.of("nvToolsExt64_1.dll")));
  }

  @Override
  public String toString() {
    return id();
  }
}
