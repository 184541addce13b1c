package dev.weft.testing;

import dev.weft.internal.gpu.GpuCompiler;
import dev.weft.internal.gpu.Vendor;
import dev.weft.internal.runtime.Settings;

/** Tools that tests need and a machine may lack. */
public final class Tools {
  private Tools() {}

  /**
   * Gives {@code present}, or fails where {@code WEFT_REQUIRE_ALL} says that nothing may be
   * skipped.
   */
  public static boolean has(boolean present, String what) {
    if (!present && Settings.get("require_all").isPresent())
      throw new AssertionError(what + " is missing");
    return present;
  }

  public static boolean hasCompiler(Vendor vendor) {
    return has(GpuCompiler.isInstalled(vendor), "The compiler for " + vendor.id());
  }
}
