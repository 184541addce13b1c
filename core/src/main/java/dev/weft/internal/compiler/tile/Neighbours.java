package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What two blocks have in common whose indices are a stride apart, where the first lies in an even
 * run of that many. A kernel finds its place by quotients and remainders of its index, and some of
 * those are then the same in both.
 */
final class Neighbours {
  /** That a divisor is a positive multiple of twice a step. Both depend only on the launch. */
  record Condition(Value divisor, Value step) {}

  static final Value ONE = Constant.of(1);

  final Value stride;
  final Set<Condition> conditions = new LinkedHashSet<>();

  private final TeamPlan plan;
  private final Set<Value> differing = new HashSet<>();

  /** The values that differ as the indices do, by this much. */
  private final Map<Value, Value> steps = new HashMap<>();

  private boolean keepInStep = true;

  Neighbours(TeamPlan plan, Value stride) {
    this.plan = plan;
    this.stride = stride;
    for (int known = -1; known < differing.size(); ) {
      known = differing.size();
      follow(plan.kernel.body());
    }
  }

  /** What a kernel divides its index by, or a remainder of its index, from the outside in. */
  static List<Value> divisors(TeamPlan plan) {
    return Regions.instructions(plan.kernel.body(), Op.DIV).stream()
        .filter(i -> isPartOfIndex(i.operand(0)) && Multiples.isInvariant(i.operand(1)))
        .map(i -> i.operand(1))
        .toList();
  }

  private static boolean isPartOfIndex(Value value) {
    return value instanceof Instruction i
        && (i.op() == Op.BLOCK_INDEX || (i.op() == Op.REM && isPartOfIndex(i.operand(0))));
  }

  /** Whether both come to the same bulk loads in the same order. */
  boolean keepInStep() {
    return keepInStep;
  }

  /** The tiles that both load again and again from the same places. */
  Set<Operand> common() {
    return plan.operands.values().stream()
        .filter(operand -> operand.isPipelined() && operand.isLoadedAgain())
        .filter(
            operand ->
                operand.loads().stream()
                    .flatMap(load -> load.operation().operands().stream())
                    .noneMatch(differing::contains))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  int commonBytes() {
    return common().stream().mapToInt(Operand::bytes).sum();
  }

  private void follow(List<Node> region) {
    for (Node node : region) {
      if (plan.convergence.startsTail(node)) return;
      switch (node) {
        case Instruction i -> follow(i);
        case Node.Jump jump -> pass(jump, jump.target());
        case Node.Loop loop -> {
          pass(loop, loop.label());
          follow(loop.body());
        }
        case Node.If branch -> {
          keepInStep &= !differing.contains(branch.condition());
          follow(branch.body());
        }
        case Node.Block block -> follow(block);
        default -> {}
      }
    }
  }

  /** The two may go different ways through a block that loads nothing and that both finish. */
  private void follow(Node.Block block) {
    if (plan.siteOf(block) != null) return;
    boolean before = keepInStep;
    keepInStep = true;
    follow(block.body());
    if (!keepInStep) {
      Regions.forEach(List.of(block), inner -> differing.addAll(inner.definitions()));
      keepInStep = Convergence.exits(block).isEmpty() && isQuiet(block.body());
    }
    keepInStep &= before;
  }

  private boolean isQuiet(List<Node> region) {
    return region.stream()
        .allMatch(
            node -> {
              TileSite site = plan.siteOf(node);
              return site != null
                  ? !plan.isBulkLoad(site)
                  : !(node instanceof Node.Return) && isQuiet(node.body());
            });
  }

  private void pass(Node node, Label label) {
    for (int i = 0; i < node.operands().size(); i++) {
      if (differing.contains(node.operands().get(i))) differing.add(label.parameters().get(i));
    }
  }

  private void follow(Instruction i) {
    Value step = i.op() == Op.DIV || i.op() == Op.REM ? steps.get(i.operand(0)) : null;
    if (i.op() == Op.BLOCK_INDEX) {
      step(i, stride);
    } else if (step == null || !Multiples.isInvariant(i.operand(1))) {
      if (i.operands().stream().anyMatch(differing::contains)) differing.add(i);
    } else if (i.operand(1).equals(step)) {
      if (i.op() == Op.DIV) step(i, ONE);
    } else {
      conditions.add(new Condition(i.operand(1), step));
      if (i.op() == Op.REM) step(i, step);
    }
  }

  private void step(Instruction i, Value step) {
    differing.add(i);
    steps.put(i, step);
  }
}
