package dev.weft.internal.backend.hip;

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

/** AMD's GPUs. */
public final class Hip implements Vendor {
  public static final Hip VENDOR = new Hip();

  private final Dialect dialect = new Dialect(Hip.class, "hip", ".hip");
  private final HipDriver driver = new HipDriver();
  private final HipRtc compiler = new HipRtc();

  private Hip() {}

  @Override
  public String id() {
    return "hip";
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
    return name.matches("gfx[0-9a-f]{3,4}(:sramecc[+-])?(:xnack[+-])?");
  }

  @Override
  public Machine machine(String architecture) {
    String family = architecture.split(":", 2)[0];
    Set<Feature> features =
        EnumSet.of(
            Feature.HARDWARE_LANES,
            Feature.RESUMABLE_KERNELS,
            Feature.COOPERATIVE_LAUNCH,
            Feature.NATIVE_GRAPHS,
            Feature.PREDICATION);
    // gfx117x has other matrix instructions than the rest of gfx11, and gfx125x than gfx120x.
    if (family.matches("gfx(90a|94.|950|11[05].|120.)")) features.add(Feature.MATRIX_UNITS);
    if (family.matches("gfx(90a|94.|950)")) features.add(Feature.WIDE_MATRIX_UNITS);
    return new Machine(family.length() == "gfx942".length() ? 64 : 32, features, false);
  }

  @Override
  public List<Path> folders(Platform platform, Map<String, String> variables) {
    return Toolkit.folders(platform, variables, List.of("ROCM_PATH", "HIP_PATH"), "/opt/rocm");
  }

  /** The HIP SDK for Windows has no ROCTX. */
  @Override
  public VendorRanges.Library ranges() {
    return new VendorRanges.Library(
        "roctx",
        Platform.HERE.vendorFiles(
            List.of("librocprofiler-sdk-roctx.so", "libroctx64.so.4"), List.of()));
  }

  @Override
  public String toString() {
    return id();
  }
}
