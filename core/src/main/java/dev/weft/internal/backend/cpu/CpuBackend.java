package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.host.HostBackend;
import dev.weft.internal.backend.spi.DeviceInfo;
import dev.weft.internal.compiler.Pipelines;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.lanes.Refusal;
import dev.weft.internal.compiler.passes.BlockPrologue;
import dev.weft.internal.process.ParallelFor;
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
    this(
        machine,
        machine.sharedBytes() - BlockPrologue.SHARED_BYTES,
        alsoCompile,
        Simd.fromSettings());
  }

  public CpuBackend(Simd simd) {
    this(machine(), MAX_SHARED_BYTES, (_, _) -> {}, simd);
  }

  private CpuBackend(
      Machine machine, int sharedBytes, BiConsumer<Kernel, Set<Buffer>> alsoCompile, Simd simd) {
    this.alsoCompile = alsoCompile;
    this.simd = simd;
    info =
        new DeviceInfo(
            "cpu",
            ParallelFor.CORES + (ParallelFor.CORES == 1 ? " core" : " cores") + simd.remark(),
            System.getProperty("os.arch"),
            machine,
            sharedBytes,
            ParallelFor.CORES,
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
  public int vectorLanes() {
    Isa isa = simd.isa();
    return isa == null || info.machine().has(Feature.HARDWARE_LANES) ? 1 : isa.lanes();
  }

  @Override
  public Executable compile(Kernel kernel, Set<Buffer> overlapping) {
    alsoCompile.accept(kernel, overlapping);
    Kernel plain = Pipelines.forCpu(kernel, simd.isa() != null, simd::fuses);
    if (!kernel.form().cooperative()) return new ItemKernel(plain, simd);
    try {
      return new WaveKernel(plain, simd);
    } catch (Refusal refusal) {
      simd.explain(kernel, "stays scalar: " + refusal.getMessage());
      return new BlockKernel(plain, simd);
    }
  }
}
