package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.HostBackend;
import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.passes.Polling;
import dev.weft.internal.process.ParallelFor;

/** A compiled {@code forEach}. */
final class ItemKernel implements HostBackend.HostExecutable {
  /** A piece of this many IR nodes takes about as long as handing it to a helper. */
  private static final long NODES_PER_PIECE = 1 << 15;

  private final boolean polls;
  private final int nodes;
  private final ItemCodes codes;
  private final Pieces pieces = new Pieces();

  ItemKernel(Kernel kernel, Simd simd) {
    polls = !Polling.loops(kernel.body()).isEmpty();
    nodes = Regions.size(kernel.body());
    codes = new ItemCodes(kernel, simd);
  }

  @Override
  public int residentBlocks() {
    return ParallelFor.CORES;
  }

  @Override
  public boolean polls() {
    return polls;
  }

  @Override
  public void run(Launch launch) {
    RangeCode code = codes.choose(launch);
    long groups = codes.loops() ? 1 : Math.max(1, NODES_PER_PIECE / nodes);
    pieces.run(code, launch, groups * Math.min(code.lanes(), 8), code.lanes(), polls);
  }
}
