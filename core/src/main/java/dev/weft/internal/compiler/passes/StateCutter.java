package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Builds a {@link Resumable}. Each label around a waiting point becomes a state of its own. */
final class StateCutter {
  private static final int MAILBOX_WORDS = 2;

  private record Piece(Label entry, @Nullable Instruction after, List<Node> body) {}

  private final Predicate<Instruction> waits;
  private final Deque<Piece> uncut = new ArrayDeque<>();
  private final Map<Label, Integer> numbers = new HashMap<>();
  private final Map<Value, Integer> slots = new HashMap<>();
  private final Label dispatch = new Label();

  StateCutter(Predicate<Instruction> waits) {
    this.waits = waits;
    dispatch.addParameter(Type.I32, "state");
  }

  Resumable cut(List<Node> body) {
    List<Piece> pieces = new ArrayList<>();
    enqueue(new Label(), null, body);
    while (!uncut.isEmpty()) {
      Piece piece = uncut.removeFirst();
      pieces.add(new Piece(piece.entry, piece.after, upToWaits(piece.body)));
    }
    List<Set<Value>> inputs = pieces.stream().map(this::inputs).toList();
    for (Set<Value> values : inputs)
      values.forEach(value -> slots.computeIfAbsent(value, _ -> MAILBOX_WORDS + slots.size()));
    Buffer frame = Buffer.local("frame", (MAILBOX_WORDS + slots.size()) * Long.BYTES);
    List<Resumable.State> states = new ArrayList<>();
    for (Piece piece : pieces)
      states.add(new StateWriter(frame).write(piece, inputs.get(states.size())));
    return new Resumable(states, dispatch, frame);
  }

  private void enqueue(Label entry, @Nullable Instruction after, List<Node> body) {
    numbers.put(entry, numbers.size());
    uncut.add(new Piece(entry, after, body));
  }

  private boolean isWait(Node node) {
    return node instanceof Instruction instruction && waits.test(instruction);
  }

  /** The part of a region that runs before any wait. The rest is enqueued. */
  private List<Node> upToWaits(List<Node> region) {
    List<Node> head = new ArrayList<>();
    for (int i = 0; i < region.size() && (head.isEmpty() || !head.getLast().endsRegion()); i++) {
      Node node = region.get(i);
      List<Node> rest = region.subList(i + 1, region.size());
      if (!Regions.any(List.of(node), this::isWait)) {
        head.add(node);
      } else if (node instanceof Node.If branch) {
        head.add(new Node.If(branch.condition(), upToWaits(branch.body()), branch.line()));
      } else if (node instanceof Node.Block block) {
        enqueue(block.label(), null, rest);
        head.addAll(upToWaits(block.body()));
      } else if (node instanceof Node.Loop loop) {
        enqueue(loop.label(), null, loop.body());
        head.add(new Node.Jump(loop.label(), loop.operands()));
      } else {
        Label resume = new Label();
        enqueue(resume, (Instruction) node, rest);
        head.addAll(List.of(node, new Node.Jump(resume, List.of())));
      }
    }
    return head;
  }

  /** The values that a piece uses and does not define. */
  private Set<Value> inputs(Piece piece) {
    Set<Value> inputs = new LinkedHashSet<>(Regions.useCounts(piece.body).keySet());
    inputs.removeIf(value -> value.isLaunchInvariant() || value.equals(piece.after));
    Regions.forEach(
        piece.body,
        node -> {
          if (node instanceof Instruction instruction && !isWait(node)) inputs.remove(instruction);
          if (node instanceof Node.Block block) block.label().parameters().forEach(inputs::remove);
          if (node instanceof Node.Loop loop) loop.label().parameters().forEach(inputs::remove);
        });
    return inputs;
  }

  /** Adds the frame's loads and stores to one piece. */
  private final class StateWriter extends Rewriter {
    private final Buffer frame;

    StateWriter(Buffer frame) {
      super(new Builder());
      this.frame = frame;
    }

    Resumable.State write(Piece piece, Set<Value> inputs) {
      return new Resumable.State(
          piece.after,
          out.region(
              () -> {
                for (Value input : inputs)
                  define(input, load(Objects.requireNonNull(slots.get(input)), input.type()));
                if (piece.after != null && piece.after.type() != Type.VOID) {
                  define(piece.after, load(0, piece.after.type()));
                  save(piece.after, value(piece.after));
                }
                copy(piece.body);
              }));
    }

    @Override
    public void copy(Node node) {
      if (isWait(node)) {
        // A product's are the places of its factors, and a collective's follow its width.
        int first = ((Instruction) node).accessesMemory() ? 2 : 1;
        for (int i = 0; i < Math.min(MAILBOX_WORDS, node.operands().size() - first); i++) {
          Value operand = value(node.operands().get(first + i));
          store(
              i, out.convert(Type.I64, operand.type() == Type.BOOL ? out.toInt(operand) : operand));
        }
      } else if (node instanceof Node.Jump jump && numbers.containsKey(jump.target())) {
        for (int i = 0; i < jump.operands().size(); i++)
          save(jump.target().parameters().get(i), value(jump.operands().get(i)));
        out.jump(dispatch, Constant.of(numbers.get(jump.target())));
      } else {
        super.copy(node);
        if (node instanceof Instruction instruction) save(instruction, value(instruction));
        if (node instanceof Node.Block block) saveParameters(block.label());
      }
    }

    @Override
    protected void loopBody(Node.Loop loop) {
      saveParameters(loop.label());
      super.loopBody(loop);
    }

    private void saveParameters(Label label) {
      for (Variable parameter : label.parameters()) save(parameter, value(parameter));
    }

    private void save(Value original, Value current) {
      Integer slot = slots.get(original);
      if (slot != null) store(slot, current);
    }

    private void store(long slot, Value value) {
      out.access(
          Op.STORE,
          Access.plain(frame, Element.of(value.type())),
          Constant.of(slot * Long.BYTES),
          Constant.of(0L),
          value.type() == Type.BOOL ? out.toInt(value) : value);
    }

    private Value load(long slot, Type type) {
      Value value =
          out.access(
              Op.LOAD,
              Access.plain(frame, Element.of(type)),
              Constant.of(slot * Long.BYTES),
              Constant.of(0L));
      return type == Type.BOOL ? out.toCondition(value) : value;
    }
  }
}
