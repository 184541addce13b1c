package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Computes all sides of short branches that have no effect, and selects among their results. */
public final class IfConversion extends Rewriter {
  private static final int MAX_NODES = 48;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Arrival(Value condition, Value[] operands) {}

  private final Map<Label, List<Arrival>> arrivals = new HashMap<>();

  /** The values that are computed from a thread's own number or memory. */
  private final Set<Value> own = new HashSet<>();

  private IfConversion(Kernel kernel) {
    super(new Builder());
    if (!kernel.indices().isEmpty()) own.add(kernel.indices().getLast());
    for (int known = -1; known < own.size(); ) {
      known = own.size();
      Regions.forEach(kernel.body(), this::follow);
    }
  }

  public static Kernel apply(Kernel kernel) {
    return Regions.any(kernel.body(), IfConversion::isConvertible)
        ? new IfConversion(kernel).rewrite(kernel)
        : kernel;
  }

  private void follow(Node node) {
    List<Value> operands = node.operands();
    if (node instanceof Instruction i) {
      boolean isLocal = i.accessesMemory() && i.access().buffer().space() == Buffer.Space.LOCAL;
      if (isLocal || i.op() == Op.THREAD_INDEX || !Collections.disjoint(own, operands)) own.add(i);
      return;
    }
    if (node instanceof Node.Block block && partsLanes(block)) own.addAll(node.definitions());
    List<? extends Value> given =
        node instanceof Node.Jump jump ? jump.target().parameters() : node.definitions();
    for (int i = 0; i < Math.min(given.size(), operands.size()); i++) {
      if (own.contains(operands.get(i))) own.add(given.get(i));
    }
  }

  private boolean partsLanes(Node block) {
    return Regions.any(
        block.body(),
        node ->
            node instanceof Node.If branch
                && !branch.isCheck()
                && own.contains(branch.condition()));
  }

  /** A branch that all lanes agree on costs less than a select of vectors. */
  private boolean pays(Node block) {
    return partsLanes(block) || Collections.disjoint(own, block.definitions());
  }

  private static boolean isConvertible(Node node) {
    if (!(node instanceof Node.Block)) return false;
    Set<Label> inside = new HashSet<>();
    int[] size = {0};
    return !Regions.any(
        List.of(node),
        inner -> {
          if (inner instanceof Node.Block block) inside.add(block.label());
          return ++size[0] > MAX_NODES || !isHarmless(inner, inside);
        });
  }

  private static boolean isHarmless(Node node, Set<Label> inside) {
    if (node instanceof Instruction i)
      return i.op().isPure()
          && (i.op().kind() != Op.Kind.FUNCTION || i.op() == Op.SQRT)
          && (!i.op().divides() || (i.op() == Op.DIV && i.type().isFloating()));
    return node instanceof Node.Jump jump
        ? inside.contains(jump.target())
        : node instanceof Node.If || node instanceof Node.Block;
  }

  @Override
  public void copy(Node node) {
    if (isConvertible(node) && pays(node)) flatten(List.of(node), Constant.TRUE);
    else super.copy(node);
  }

  /** Copies a region that is reached if the condition holds. */
  private void flatten(List<Node> region, Value reached) {
    for (Node node : region) {
      switch (node) {
        case Node.If branch -> {
          Value taken = value(branch.condition());
          flatten(branch.body(), out.apply(Op.AND, reached, taken));
          reached = out.apply(Op.AND, reached, out.not(taken));
        }
        case Node.Block block -> {
          List<Arrival> found = new ArrayList<>();
          arrivals.put(block.label(), found);
          flatten(block.body(), reached);
          if (found.isEmpty()) return;
          reached = join(block.label(), found);
        }
        case Node.Jump jump ->
            Objects.requireNonNull(arrivals.get(jump.target()))
                .add(new Arrival(reached, values(jump.operands())));
        default -> super.copy(node);
      }
    }
  }

  /** Defines the label's parameters, and gives when it is reached. */
  private Value join(Label label, List<Arrival> found) {
    Value[] results = found.getLast().operands;
    Value reached = found.getLast().condition;
    for (Arrival earlier : found.reversed().subList(1, found.size())) {
      for (int i = 0; i < results.length; i++)
        results[i] = out.apply(Op.SELECT, earlier.condition, earlier.operands[i], results[i]);
      reached = out.apply(Op.OR, earlier.condition, reached);
    }
    for (int i = 0; i < results.length; i++) define(label.parameters().get(i), results[i]);
    return reached;
  }
}
