package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes out the rounds of a loop whose count is constant, if it is short or asks for that. */
public final class Unrolling extends Rewriter {
  /** Nodes in all rounds together. */
  private static final int SHORT = 160;

  private static final int ASKED = 6000;

  /** Nodes in all, from which on no more loops are unrolled. */
  private static final int BUDGET = 12_000;

  private int copied;

  private Unrolling() {
    super(new Builder());
  }

  public static Kernel apply(Kernel kernel) {
    if (!Regions.any(
        kernel.body(), node -> node instanceof Node.Loop loop && rounds(loop, same -> same) > 0))
      return kernel;
    // Each round has its own copy of a value, so those that leave the loop must be results.
    return new Unrolling().rewrite(kernel.withBody(ClosedBlocks.of(kernel.body())));
  }

  @Override
  public void copy(Node node) {
    int rounds =
        ++copied < BUDGET && node instanceof Node.Loop loop ? rounds(loop, this::value) : 0;
    if (rounds == 0) {
      super.copy(node);
      return;
    }
    Node.Loop loop = (Node.Loop) node;
    List<Node> body = loop.body();
    Value[] state = values(loop.operands());
    for (int round = 0; round < rounds && out.reachable(); round++) {
      for (int i = 0; i < state.length; i++) define(loop.label().parameters().get(i), state[i]);
      copy(body.subList(0, body.size() - 1));
      state = values(body.getLast().operands());
    }
    if (out.reachable()) throw new IllegalStateException("A loop outlasted its count of rounds");
  }

  /** How often the loop starts a round, or 0 if that is unknown or too often. */
  private static int rounds(Node.Loop loop, UnaryOperator<Value> translated) {
    List<Node> body = loop.body();
    List<Node> round = body.subList(0, body.size() - 1);
    if (!(body.getLast() instanceof Node.Jump again)
        || again.target() != loop.label()
        || (loop.unroll() != Node.Loop.FULLY && loop.unroll() != Node.Loop.NO_HINT)) return 0;
    int most = (loop.unroll() == Node.Loop.FULLY ? ASKED : SHORT) / Regions.size(body);
    if (most == 0) return 0;
    Values known = new Values(loop, translated);
    List<? extends Value> state = loop.operands();
    for (int started = 1; started <= most + 1; started++) {
      known.assign(loop.label().parameters(), state);
      boolean decides = false;
      for (Node node : round) {
        if (node instanceof Instruction i) known.compute(i);
        Constant taken = node instanceof Node.If branch ? known.of(branch.condition()) : null;
        if (taken != null && taken.bits() != 0) return continues(round, loop) ? 0 : started;
        decides |= taken != null;
      }
      if (!decides) return 0;
      state = again.operands();
    }
    return 0;
  }

  private static boolean continues(List<Node> region, Node.Loop loop) {
    return Regions.any(region, n -> n instanceof Node.Jump jump && jump.target() == loop.label());
  }

  /** The constants of one round. */
  private static final class Values {
    private final UnaryOperator<Value> outside;
    private final Map<Value, @Nullable Constant> inside = new HashMap<>();

    Values(Node.Loop loop, UnaryOperator<Value> outside) {
      this.outside = outside;
      // An earlier copy of the loop may have left its own values in the translation.
      Regions.forEach(loop.body(), node -> node.definitions().forEach(v -> inside.put(v, null)));
    }

    @Nullable Constant of(Value value) {
      if (inside.containsKey(value)) return inside.get(value);
      return outside.apply(value) instanceof Constant known ? known : null;
    }

    void assign(List<Variable> parameters, List<? extends Value> state) {
      List<@Nullable Constant> next = new ArrayList<>();
      for (Value value : state) next.add(of(value));
      for (int i = 0; i < next.size(); i++) inside.put(parameters.get(i), next.get(i));
    }

    void compute(Instruction i) {
      inside.put(i, null);
      if (!i.op().isPure()) return;
      Value[] operands = new Value[i.operands().size()];
      for (int k = 0; k < operands.length; k++) {
        Constant operand = of(i.operand(k));
        if (operand == null) return;
        operands[k] = operand;
      }
      inside.put(i, (Constant) new Builder().emit(i.op(), i.type(), operands));
    }
  }
}
