package dev.weft.internal.backend.cpu;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.lanes.Refusal;
import dev.weft.internal.compiler.passes.Polling;
import java.util.HashSet;
import java.util.Set;

/** Which kernels can be machine code, and which of those can run in lanes. */
final class MachineLimits {
  /** Allocating the registers of a larger kernel would take seconds. */
  private static final int MAX_NODES = 40_000;

  /** Of the local arrays of all lanes. They would no longer fit a core's cache. */
  private static final int MAX_LANE_BYTES = 1 << 19;

  private static final int MAX_FRAME_BYTES = 1 << 28;

  private MachineLimits() {}

  static boolean allowScalar(Kernel kernel) {
    return Regions.size(kernel.body()) <= MAX_NODES && localBytes(kernel) <= MAX_FRAME_BYTES;
  }

  /** Throws a {@link Refusal} if its threads cannot share a vector. */
  static void requireLanes(Kernel kernel, int lanes) {
    if (!Polling.loops(kernel.body()).isEmpty() || Regions.has(kernel.body(), Op.FAULT_SEEN))
      throw new Refusal("it waits for other threads, which could be lanes of its own vector");
    if (localBytes(kernel) * lanes > MAX_LANE_BYTES)
      throw new Refusal("its local arrays are too large");
    if (Regions.size(kernel.body()) > MAX_NODES)
      throw new Refusal("it has more than " + MAX_NODES + " operations, with calls inlined");
  }

  private static long localBytes(Kernel kernel) {
    Set<Buffer> locals = new HashSet<>();
    Regions.forEach(
        kernel.body(),
        node -> {
          if (node instanceof Instruction i
              && i.accessesMemory()
              && i.access().buffer().space() == Buffer.Space.LOCAL) locals.add(i.access().buffer());
        });
    long bytes = 0;
    for (Buffer local : locals) bytes += local.bytes();
    return bytes;
  }
}
