package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a loop's rounds ahead of the loop, and does nothing but its loads. It has its own
 * copy of the loop's variables, and stops where the loop will, so it loads nothing in vain.
 */
final class Scout {
  private final Builder out;
  private final LoadsAhead outer;
  private final Convergence convergence;
  private final LoopLoads early;
  private final ChunkCopies copies;
  private final Map<Variable, Register> variables = new LinkedHashMap<>();
  private final Register ended;

  /** Starts before the loop's first round. */
  Scout(
      Builder out, LoadsAhead outer, Convergence convergence, LoopLoads early, ChunkCopies copies) {
    this.out = out;
    this.outer = outer;
    this.convergence = convergence;
    this.early = early;
    this.copies = copies;
    ended = new Register(out, "ended", Type.I32);
    ended.set(0);
    for (Variable variable : early.loop.label().parameters()) {
      if (convergence.isUniform(variable))
        variables.put(variable, new Register(out, "ahead", variable.type()));
    }
    pass(early.loop.operands(), outer);
  }

  /** Starts the next round's loads into the chosen stages. */
  void fetchRound() {
    copies.begin();
    out.block(
        end -> {
          out.emit(Op.TILE_MAP, Type.VOID);
          out.exitIf(ended.isSet(), () -> out.jump(end));
          ended.set(1);
          new Round(end).copy(early.loop.body());
        });
    copies.commit();
  }

  private void pass(List<Value> values, Rewriter from) {
    List<Variable> parameters = early.loop.label().parameters();
    variables.forEach(
        (variable, register) -> register.set(from.value(values.get(parameters.indexOf(variable)))));
  }

  private final class Round extends Rewriter {
    private final Label end;

    /** The load that is being copied. */
    private @Nullable TileSite fetched;

    Round(Label end) {
      super(Scout.this.out);
      this.end = end;
      Regions.useCounts(early.loop.body()).keySet().forEach(v -> define(v, outer.value(v)));
      variables.forEach((variable, register) -> define(variable, register.get()));
    }

    @Override
    public void copy(Node node) {
      if (fetched != null) {
        fetch(fetched, node);
      } else if (early.isBeyond(node) || node instanceof Node.Return || leaves(node)) {
        out.jump(end);
      } else if (node instanceof Node.Jump jump && jump.target().equals(early.loop.label())) {
        pass(jump.operands(), this);
        ended.set(0);
        out.jump(end);
      } else if (node instanceof Node.Block block && block.tileOperation() != null) {
        early.loads.stream().filter(load -> load.isAt(node)).forEach(this::fetch);
      } else if (isNeeded(node)) {
        super.copy(node);
      }
    }

    /** A loop inside the round may leave the whole loop. */
    private boolean leaves(Node node) {
      return node instanceof Node.Jump jump
          && !jump.target().equals(early.loop.label())
          && Convergence.exits(early.loop).contains(jump.target());
    }

    /** The loop itself comes to the same checks, and reports them. */
    private boolean isNeeded(Node node) {
      return switch (node) {
        case Instruction i -> early.isKnownEarly(i);
        case Node.Block block -> !convergence.isSolitary(block);
        default -> !(node instanceof Node.Fault);
      };
    }

    private void fetch(TileSite load) {
      fetched = load;
      super.copy(load.fetch());
      fetched = null;
    }

    private void fetch(TileSite load, Node node) {
      Instruction operation = node instanceof Node.Block block ? block.tileOperation() : null;
      if (operation != null && ChunkCopies.source(node) != null)
        copies.start(load, node, values(operation.operands()));
      else if (!(node instanceof Instruction i && i.op() == Op.TILE_MAP)) super.copy(node);
    }

    @Override
    protected boolean keeps(Variable parameter) {
      return fetched != null || early.isKnownEarly(parameter);
    }

    @Override
    protected Value instruction(Instruction old, Value[] operands) {
      boolean waits = old.op() == Op.BARRIER || old.op() == Op.LANE_COUNT;
      return waits ? Constant.TRUE : outer.translate(old, operands);
    }
  }
}
