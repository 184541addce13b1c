package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.host.HostBackend;
import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.backend.x86.MachineCode;
import dev.weft.internal.compiler.Pipelines;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.lanes.LaneProgram;
import dev.weft.internal.compiler.lanes.Refusal;
import dev.weft.internal.compiler.lanes.WaveSchedule;
import dev.weft.internal.compiler.passes.Polling;
import dev.weft.internal.process.ParallelFor;

/** A cooperative kernel in machine code, with neighbouring threads in the lanes of a vector. */
final class WaveKernel implements HostBackend.HostExecutable {
  private final RangeCode code;
  private final boolean inOrder;
  private final Pieces pieces = new Pieces();

  /** Throws a {@link Refusal} if the kernel cannot run so. */
  WaveKernel(Kernel kernel, Simd simd) {
    Isa isa = simd.isa();
    if (simd.mode() == Simd.Mode.OFF) throw new Refusal("WEFT_SIMD is off");
    if (isa == null)
      throw new Refusal("its threads work together; in bytecode only a forEach runs in lanes");
    if (Regions.has(kernel.body(), Op.MATRIX_PRODUCT))
      throw new Refusal("it multiplies tiles, and only those products run in lanes");
    int lanes = Math.max(isa.lanes(), WaveSchedule.widestGroup(kernel));
    if (lanes > Integer.SIZE) throw new Refusal("it has groups of more than 32 lanes");
    MachineLimits.requireLanes(kernel, lanes);
    code = new MachineCode(LaneProgram.of(Pipelines.forMachineCode(kernel), lanes), isa);
    inOrder = Regions.has(kernel.body(), Op.TICKET) || !Polling.loops(kernel.body()).isEmpty();
    simd.explain(kernel, "runs in " + lanes + " lanes");
  }

  @Override
  public int residentBlocks() {
    return ParallelFor.CORES;
  }

  @Override
  public boolean polls() {
    return false;
  }

  @Override
  public void run(Launch launch) {
    pieces.run(code, launch, 1, 1, inOrder);
  }
}
