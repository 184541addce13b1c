package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes each value that outlives its block a result of that block. Lanes leave a loop at different
 * times, so a value that is the same for all inside it can differ after it.
 */
public final class ClosedBlocks {
  private final Builder instructions = new Builder();

  /** The number of the node that defines a value, and of the nodes in a block, in reading order. */
  private final Map<Value, Integer> positions = new HashMap<>();

  private final Map<Label, Span> spans = new HashMap<>();
  private final Map<Label, List<Value>> escaping = new HashMap<>();
  private final Map<Label, Label> labels = new HashMap<>();
  private int position;

  /** What stands for each value here. A block's results replace its values only after it. */
  private final Map<Value, Value> names = new HashMap<>();

  private record Span(int first, int last) {}

  private ClosedBlocks() {}

  public static List<Node> of(List<Node> body) {
    ClosedBlocks closer = new ClosedBlocks();
    closer.number(body);
    closer.freeValues(body);
    return closer.copy(body);
  }

  private void number(List<Node> region) {
    for (Node node : region) {
      int own = ++position;
      for (Value value : node.definitions()) positions.put(value, own);
      number(node.body());
      if (node instanceof Node.Block block) spans.put(block.label(), new Span(own + 1, position));
    }
  }

  private Set<Value> freeValues(List<Node> region) {
    Set<Value> free = new LinkedHashSet<>();
    for (Node node : region.reversed()) {
      if (node instanceof Node.Block block) {
        Span span = spans.getOrDefault(block.label(), new Span(0, -1));
        List<Value> inside =
            free.stream()
                .filter(
                    value -> {
                      int at = positions.getOrDefault(value, 0);
                      return span.first <= at && at <= span.last;
                    })
                .toList();
        escaping.put(block.label(), inside);
        inside.forEach(free::remove);
      }
      if (!node.body().isEmpty()) free.addAll(freeValues(node.body()));
      for (Value defined : node.definitions()) free.remove(defined);
      for (Value operand : operands(node)) {
        if (!operand.isLaunchInvariant()) free.add(operand);
      }
    }
    return free;
  }

  private List<Value> operands(Node node) {
    if (!(node instanceof Node.Jump jump)) return node.operands();
    List<Value> all = new ArrayList<>(jump.operands());
    all.addAll(escaping(jump.target()));
    return all;
  }

  private List<Value> escaping(Label label) {
    return escaping.getOrDefault(label, List.of());
  }

  private List<Node> copy(List<Node> region) {
    List<Node> copy = new ArrayList<>();
    for (Node node : region) {
      List<Value> operands = new ArrayList<>(operands(node));
      operands.replaceAll(value -> names.getOrDefault(value, value));
      copy.add(
          switch (node) {
            case Instruction old -> {
              instructions.at(old.line(), old.fast());
              Instruction same =
                  instructions.verbatim(
                      old.op(), old.type(), old.accessesMemory() ? old.access() : null, operands);
              names.put(old, same);
              yield same;
            }
            case Node.If branch ->
                new Node.If(operands.getFirst(), copy(branch.body()), branch.line());
            case Node.Block block -> block(block);
            case Node.Loop loop ->
                new Node.Loop(loop.label(), operands, copy(loop.body()), loop.unroll());
            case Node.Jump jump ->
                new Node.Jump(labels.getOrDefault(jump.target(), jump.target()), operands);
            case Node.Fault fault -> new Node.Fault(fault.message(), operands, fault.line());
            case Node.Return _ -> node;
          });
    }
    return copy;
  }

  private Node block(Node.Block block) {
    Label label = new Label();
    label.parameters().addAll(block.label().parameters());
    labels.put(block.label(), label);
    List<Node> body = copy(block.body());
    for (Value value : escaping(block.label()))
      names.put(value, label.addParameter(value.type(), null));
    return new Node.Block(label, body);
  }
}
