package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shows that all threads of a block take the same way to each operation that they do together, and
 * finds the values that are the same in all of them.
 *
 * <p>Threads may part ways only where they need nothing of each other: in a closed block that they
 * all leave at its end, in the work of a map or a store, and in the tail of the kernel.
 */
final class Convergence {
  private final Kernel kernel;
  private final Set<Buffer> changing;
  private final Set<Value> varying = new HashSet<>();
  private final Set<Label> solitary = new HashSet<>();
  private final Set<Node> tails = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The labels after which only a tail follows. */
  private final Set<Label> last = new HashSet<>();

  private Convergence(Kernel kernel, Set<Buffer> overlapping) {
    this.kernel = kernel;
    changing = new HashSet<>(overlapping);
    changing.addAll(Effects.of(kernel.body()).written());
  }

  /**
   * Null if it cannot be shown.
   *
   * @param overlapping the buffers that share memory with another, where one of them is written
   */
  static @Nullable Convergence of(Kernel kernel, Set<Buffer> overlapping) {
    Convergence analysis = new Convergence(kernel, overlapping);
    for (int known = -1; known < analysis.varying.size(); ) {
      known = analysis.varying.size();
      Regions.forEach(kernel.body(), analysis::propagate);
      if (!analysis.converges(kernel.body())) return null;
    }
    return analysis;
  }

  /** Whether nothing writes a buffer while the kernel runs. */
  boolean isConstant(Buffer buffer) {
    return buffer.space() == Buffer.Space.TABLE
        || (buffer.isGlobal() && !changing.contains(buffer));
  }

  boolean isUniform(Value value) {
    return !varying.contains(value);
  }

  /** Whether each thread goes through this block by itself. */
  boolean isSolitary(Node.Block block) {
    return solitary.contains(block.label());
  }

  /** Whether the threads do nothing together from this node on. */
  boolean startsTail(Node node) {
    return tails.contains(node);
  }

  private void propagate(Node node) {
    switch (node) {
      case Instruction i -> {
        if (differs(i) || i.operands().stream().anyMatch(varying::contains)) varying.add(i);
      }
      case Node.Jump jump -> pass(jump, jump.target());
      case Node.Loop loop -> pass(loop, loop.label());
      default -> {}
    }
  }

  private void pass(Node node, Label label) {
    for (int i = 0; i < node.operands().size(); i++) {
      if (varying.contains(node.operands().get(i))) varying.add(label.parameters().get(i));
    }
  }

  private boolean differs(Instruction i) {
    return switch (i.op()) {
      case BLOCK_INDEX, BLOCK_COUNT, SHARED_TILE, TILE_SWIZZLE -> false;
      // Every thread arrives, so they are true.
      case BARRIER, LANE_COUNT -> false;
      case LOAD -> i.hasEffect() || !isConstant(i.access().buffer());
      default -> !i.op().isPure();
    };
  }

  private boolean converges(List<Node> region) {
    int tail = region.size();
    while (tail > 0 && isInTail(region.get(tail - 1))) tail--;
    if (tail < region.size()) tails.add(region.get(tail));
    for (int at = 0; at < tail; at++) {
      Node node = region.get(at);
      if (node instanceof Node.Block block && at == tail - 1) last.add(block.label());
      if (!converges(node)) return false;
    }
    return true;
  }

  private boolean converges(Node node) {
    if (node instanceof Instruction i) return !i.op().headsTileBlock();
    if (node instanceof Node.If branch)
      return isUniform(branch.condition()) && converges(branch.body());
    if (!(node instanceof Node.Block block)) return node.body().isEmpty() || converges(node.body());
    Instruction operation = block.tileOperation();
    List<Node> work = block.body().subList(operation == null ? 0 : 1, block.body().size());
    if (operation != null && (operation.op() == Op.TILE_LOAD || operation.op() == Op.TILE_GATHER))
      return converges(work);
    if (operation != null && operation.op().multipliesTiles()) return true;
    if (operation == null && !isSolitary(block) && converges(work)) return true;
    if (Regions.any(work, Convergence::isCooperative) || !exits(block).isEmpty()) return false;
    // A thread that faults in an operation can skip the rest of it, and then rejoin the others.
    if (Regions.any(work, Node.Return.class::isInstance)
        && (operation == null || valuesEscape(block))) return false;
    solitary.add(block.label());
    Regions.forEach(List.of(block), inner -> varying.addAll(inner.definitions()));
    return true;
  }

  private boolean isInTail(Node node) {
    return !Regions.any(List.of(node), Convergence::isCooperative) && last.containsAll(exits(node));
  }

  private static boolean isCooperative(Node node) {
    return node instanceof Instruction i
        && i.op() != Op.TILE_COPY
        && (i.op().headsTileBlock() || i.op().kind() == Op.Kind.COLLECTIVE);
  }

  private boolean valuesEscape(Node.Block block) {
    Map<Value, Integer> all = Regions.useCounts(kernel.body());
    Map<Value, Integer> inside = Regions.useCounts(block.body());
    return Regions.any(
        block.body(),
        node ->
            node.definitions().stream().anyMatch(v -> !Objects.equals(all.get(v), inside.get(v))));
  }

  /** The labels outside a node that it jumps to. */
  static Set<Label> exits(Node node) {
    Set<Label> own = new HashSet<>();
    Set<Label> exits = new HashSet<>();
    Regions.forEach(
        List.of(node),
        inner -> {
          if (inner instanceof Node.Block block) own.add(block.label());
          if (inner instanceof Node.Loop loop) own.add(loop.label());
          if (inner instanceof Node.Jump jump && !own.contains(jump.target()))
            exits.add(jump.target());
        });
    return exits;
  }
}
