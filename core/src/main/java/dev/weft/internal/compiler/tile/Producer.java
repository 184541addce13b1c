package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;

/**
 * The part of a kernel that decides what its bulk loads are. One thread runs it, ahead of the
 * others.
 */
final class Producer extends Role {
  Producer(Builder out, TeamPlan plan, Value paired) {
    super(out, plan, paired);
  }

  @Override
  public void copy(Node node) {
    TileSite site = plan.siteOf(node);
    Window window = site == null ? null : windowOf(site);
    if (plan.convergence.startsTail(node) || node instanceof Node.Return) {
      leaveBlock();
    } else if (site != null) {
      if (window != null && site.is(Op.TILE_LOAD))
        ringOf(site)
            .produce(
                mapOf(site),
                Window.coordinate(out, value(window.along())),
                Window.coordinate(out, value(window.line())),
                Window.depth(out, value(window.offset())));
    } else if (isNeeded(node)) {
      super.copy(node);
    }
  }

  /** The consumers come to the same faults, and report them. */
  private boolean isNeeded(Node node) {
    return switch (node) {
      case Instruction i -> plan.convergence.isUniform(i);
      case Node.Block block -> !plan.convergence.isSolitary(block);
      default -> !(node instanceof Node.Fault);
    };
  }

  @Override
  protected boolean keeps(Variable parameter) {
    return plan.convergence.isUniform(parameter);
  }
}
