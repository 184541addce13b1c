package dev.weft.internal.backend.cpu;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.asm.Processor;
import dev.weft.internal.backend.simd.VectorApi;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.process.Settings;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * When kernels run in vector lanes.
 *
 * @param isa what machine code is written for, or null if kernels become bytecode
 * @param bits the width of the Vector API's vectors, which takes a while to find out
 * @param explanations is told what becomes of each kernel
 */
public record Simd(
    Mode mode, @Nullable Isa isa, IntSupplier bits, Consumer<Supplier<String>> explanations) {
  /** The values of {@code WEFT_SIMD}. */
  public enum Mode {
    /** Where that is faster. */
    AUTO,
    /** The same, and says what becomes of each kernel. */
    EXPLAIN,
    /** From the first item on, however slow. For tests. */
    ALWAYS,
    OFF
  }

  static Simd fromSettings() {
    String given = Settings.get("simd").orElse("auto");
    Mode mode;
    try {
      mode = Mode.valueOf(given.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "WEFT_SIMD is '" + given + "', and must be auto, explain, always or off", e);
    }
    Isa isa = isaFromSettings();
    if (mode == Mode.ALWAYS && isa == null && !VectorApi.isAvailable())
      throw new IllegalArgumentException("WEFT_SIMD is always, but " + VectorApi.REMEDY);
    return new Simd(
        mode,
        isa,
        VectorApi::bits,
        mode == Mode.EXPLAIN ? text -> System.err.println("weft: " + text.get()) : _ -> {});
  }

  private static @Nullable Isa isaFromSettings() {
    String given = Settings.get("cpu_code").orElse("auto");
    if (given.equalsIgnoreCase("bytecode")) return null;
    Isa best = Processor.best().orElse(null);
    if (given.equalsIgnoreCase("auto")) return best;
    if (!given.equalsIgnoreCase("avx2"))
      throw new IllegalArgumentException(
          "WEFT_CPU_CODE is '" + given + "', and must be auto, avx2 or bytecode");
    if (best == null)
      throw new IllegalArgumentException("WEFT_CPU_CODE is avx2, which needs Linux on such a CPU");
    return Isa.AVX2;
  }

  /** Whether {@code Math.fma} is one instruction. Without that, it is thousands. */
  boolean fuses() {
    if (isa != null || !"amd64 x86_64".contains(System.getProperty("os.arch"))) return true;
    HotSpotDiagnosticMXBean hotSpot =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    return hotSpot != null && Boolean.parseBoolean(hotSpot.getVMOption("UseFMA").getValue());
  }

  void explain(Kernel kernel, String what) {
    explanations.accept(() -> kernel.title() + " " + what);
  }

  Consumer<String> explainer(Kernel kernel) {
    return what -> explain(kernel, what);
  }

  /** What a device's description adds about this. */
  String remark() {
    if (mode == Mode.OFF) return ", without SIMD (WEFT_SIMD is off)";
    if (isa != null) return isa == Isa.AVX512 ? ", AVX-512" : ", AVX2";
    return VectorApi.isAvailable() ? "" : ", without SIMD (" + VectorApi.REMEDY + ")";
  }
}
