package dev.weft.internal.gpu;

import dev.weft.internal.cpp.CppEmitter;
import dev.weft.internal.cpp.CppSource;
import dev.weft.internal.frontend.Bindings;
import dev.weft.internal.frontend.Translation;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Form;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.Machine;
import dev.weft.internal.lang.Body;
import dev.weft.internal.passes.DeadCode;
import dev.weft.internal.runtime.Features;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A GPU architecture to compile for.
 *
 * @param architecture as the vendor writes it, such as {@code sm_90} or {@code gfx90a:xnack-}
 */
public record GpuTarget(Vendor vendor, String architecture, Machine machine) {
  private static final Pattern NAME =
      Pattern.compile("sm_\\d{2,3}|gfx[0-9a-f]{3,4}(:sramecc[+-])?(:xnack[+-])?");

  /**
   * The target with this name, which needs no GPU.
   *
   * @throws IllegalArgumentException if it is not the name of an architecture
   */
  public static GpuTarget named(String given) {
    String name = given.strip().toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches())
      throw new IllegalArgumentException(
          "'" + given + "' is not a GPU architecture. Names look like sm_90 and gfx942");
    Vendor vendor = name.startsWith("sm_") ? Vendor.CUDA : Vendor.HIP;
    int waveSize = vendor == Vendor.HIP && family(name).length() == "gfx942".length() ? 64 : 32;
    return new GpuTarget(
        vendor, name, new Machine(waveSize, Features.enabled(vendor.features(name)), false));
  }

  /** The architecture without its features. Code for it runs with any setting of them. */
  public String family() {
    return family(architecture);
  }

  private static String family(String architecture) {
    return architecture.split(":", 2)[0];
  }

  /** The kernel as C++, for arrays that do not overlap. */
  public CppSource source(Form form, Body body) {
    return source(translate(form, body), Set.of());
  }

  public Kernel translate(Form form, Body body) {
    return Translation.of(new Bindings(body), form, machine, false, DeadCode::remove).kernel();
  }

  public CppSource source(Kernel kernel, Set<Buffer> overlapping) {
    return CppEmitter.emit(kernel, overlapping, vendor.dialect(), machine);
  }
}
