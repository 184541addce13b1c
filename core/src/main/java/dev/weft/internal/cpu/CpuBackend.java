package dev.weft.internal.cpu;

import dev.weft.internal.host.HostBackend;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.Machine;
import dev.weft.internal.runtime.Crew;
import dev.weft.internal.runtime.DeviceInfo;
import java.lang.reflect.Executable;
import java.util.Set;
import java.util.function.BiConsumer;

/** The host's cores as a device. */
public final class CpuBackend extends HostBackend {
  private final DeviceInfo info;
  private final Simd simd;
  private final BiConsumer<Kernel, Set<Buffer>> alsoCompile;

  public CpuBackend() {
    this(Simd.fromSettings());
  }

  /** Poses as another machine, and shows each kernel and its overlaps to {@code alsoCompile}. */
  public CpuBackend(Machine machine, BiConsumer<Kernel, Set<Buffer>> alsoCompile) {
    this(machine, alsoCompile, Simd.fromSettings());
  }

  public CpuBackend(Simd simd) {
    this(machine(), (_, _) -> {}, simd);
  }

  private CpuBackend(Machine machine, BiConsumer<Kernel, Set<Buffer>> alsoCompile, Simd simd) {
    this.alsoCompile = alsoCompile;
    this.simd = simd;
    info =
        new DeviceInfo(
            "cpu",
            Crew.SIZE + (Crew.SIZE == 1 ? " core" : " cores") + simd.remark(),
            System.getProperty("os.arch"),
            machine,
            MAX_SHARED_BYTES,
            Crew.SIZE,
            DeviceInfo.MAX_BLOCK_SIZE,
            true,
            false,
            1);
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public Executable compile(Kernel kernel, Set<Buffer> overlapping) {
    alsoCompile.accept(kernel, overlapping);
    return new CpuKernel(kernel, simd);
  }
}
