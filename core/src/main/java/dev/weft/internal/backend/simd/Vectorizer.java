package dev.weft.internal.backend.simd;

import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.lanes.Divergence;
import dev.weft.internal.compiler.lanes.Refusal;
import dev.weft.internal.compiler.passes.ClosedBlocks;
import dev.weft.internal.compiler.passes.Polling;
import dev.weft.internal.compiler.passes.RangeSchedule;
import java.util.List;

/** Makes the vector code of a kernel, which runs a range of whole groups of items. */
public final class Vectorizer {
  /** HotSpot would take many seconds over a kernel with more. */
  private static final int MAX_NODES = 2500;

  /**
   * Vector code.
   *
   * @param parts one for each method; the first starts
   */
  public record Code(int lanes, List<List<Step>> parts) {}

  private Vectorizer() {}

  /**
   * Vectorizes for vectors of {@code bits}.
   *
   * @param evenIfSlower whether to go on when scalar code promises to be faster
   * @throws Refusal if the kernel stays scalar
   */
  public static Code apply(Kernel kernel, int bits, boolean evenIfSlower) {
    if (kernel.form().cooperative())
      throw new Refusal("its threads work together; only a forEach runs in lanes");
    if (!Polling.loops(kernel.body()).isEmpty() || Regions.has(kernel.body(), Op.FAULT_SEEN))
      throw new Refusal("it waits for other threads, which could be lanes of its own vector");
    if (Regions.size(kernel.body()) > MAX_NODES)
      throw new Refusal("it has more than " + MAX_NODES + " operations, with calls inlined");
    if (bits < 2 * Long.SIZE) throw new Refusal("this CPU has no vectors that Java can use");
    try {
      return inLanes(kernel, bits / Integer.SIZE, bits, evenIfSlower);
    } catch (Vectors.TooWide _) {
      return inLanes(kernel, bits / Long.SIZE, bits, evenIfSlower);
    }
  }

  private static Code inLanes(Kernel kernel, int lanes, int bits, boolean evenIfSlower) {
    if (lanes > Listing.MAX_LANES) throw new Refusal("this CPU's vectors are wider than 512 bits");
    Variable lane = new Variable(Type.I32, "lane");
    List<Node> body =
        ClosedBlocks.of(
            RangeSchedule.inGroups(LaneForms.apply(kernel, lane, lanes), lanes, lane).body());
    EarlyChecks early = new EarlyChecks(body, Math.min(kernel.indices().size(), 2));
    Divergence divergence = new Divergence(body, lane, early);
    Placement placement = new Placement(body, divergence, lanes);
    if (!evenIfSlower) Payoff.require(body, placement, lanes);
    Listing out = new Listing();
    new Linearizer(out, new Vectors(out, lanes, bits), divergence, placement, early, lanes)
        .write(body, lane);
    return new Code(lanes, Parts.of(out, listing -> new Vectors(listing, lanes, bits)));
  }
}
