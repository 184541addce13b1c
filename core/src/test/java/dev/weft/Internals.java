package dev.weft;

import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.asm.Processor;
import dev.weft.internal.backend.cpu.CpuBackend;
import dev.weft.internal.backend.cpu.Simd;
import dev.weft.internal.backend.simd.VectorApi;
import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.lang.Body;
import dev.weft.internal.runtime.DeviceRuntime;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Assumptions;

/** What tests need from behind the public API. */
public final class Internals {
  private Internals() {}

  /** A device that {@link Device#of} does not know. */
  public static Device device(Backend backend) {
    return new Device(backend);
  }

  /** A CPU that runs in vectors of this width from the first item on. */
  public static Device inLanes(int bits, Consumer<String> explanations) {
    // Loads the Vector API.
    int _ = VectorApi.bits();
    return cpu(Simd.Mode.ALWAYS, null, bits, explanations);
  }

  /** The CPU with machine code for this level. The test is skipped if that cannot run here. */
  public static Device inMachineCode(Isa isa, Simd.Mode mode, Consumer<String> explanations) {
    Assumptions.assumeTrue(Processor.best().filter(best -> best.compareTo(isa) >= 0).isPresent());
    return cpu(mode, isa, 0, explanations);
  }

  private static Device cpu(Simd.Mode mode, Isa isa, int bits, Consumer<String> explanations) {
    return device(
        new CpuBackend(new Simd(mode, isa, () -> bits, text -> explanations.accept(text.get()))));
  }

  public static DeviceRuntime runtime(Device device) {
    return device.runtime;
  }

  /** A new device with capabilities switched off. */
  public static Device without(String capabilities, Supplier<Backend> backend) {
    System.setProperty("weft.disable", capabilities);
    try {
      return new Device(backend.get());
    } finally {
      System.clearProperty("weft.disable");
    }
  }

  public static Body blocks(BlockKernel kernel) {
    return new Bodies.Blocks(kernel);
  }

  public static Body body(IndexKernel kernel) {
    return new Bodies.Line(kernel);
  }

  /** How many kernels {@code work} makes the device compile. */
  public static long compilations(Device device, Runnable work) {
    long before = device.runtime.launcher().translations();
    work.run();
    return device.runtime.launcher().translations() - before;
  }
}
