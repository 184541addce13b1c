package dev.weft.internal.backend.simd;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.lanes.Divergence;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Finds the checks that come before an item has changed anything, which are most. If a lane fails
 * one, its whole group starts again in scalar code, so what follows the check needs no mask.
 */
final class EarlyChecks implements Divergence.Rules {
  private final Set<Node> found = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean changed;

  /**
   * Looks through a scheduled kernel.
   *
   * @param scheduleLoops how many loops lie around an item
   */
  EarlyChecks(List<Node> body, int scheduleLoops) {
    walk(body, scheduleLoops);
  }

  @Override
  public boolean restarts(Node.If branch) {
    return found.contains(branch);
  }

  private void walk(List<Node> region, int scheduleLoops) {
    for (Node node : region) {
      boolean loops = node instanceof Node.Loop;
      changed |=
          (loops && scheduleLoops <= 0)
              ? Regions.any(node.body(), EarlyChecks::changesAnything)
              : changesAnything(node);
      if (!changed && node instanceof Node.If branch && branch.isCheck()) found.add(node);
      else walk(node.body(), scheduleLoops - (loops ? 1 : 0));
    }
  }

  private static boolean changesAnything(Node node) {
    return node instanceof Instruction i
        && i.hasEffect()
        && !(i.accessesMemory() && i.access().buffer().space() == Buffer.Space.LOCAL);
  }
}
