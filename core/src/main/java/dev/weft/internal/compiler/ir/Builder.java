package dev.weft.internal.compiler.ir;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Appends nodes to a region. It folds constants, reuses what has been computed on the way to this
 * point, and drops unreachable nodes.
 */
public final class Builder {
  private List<Node> region = new ArrayList<>();
  private SourceLine line = SourceLine.NONE;
  private boolean fast;
  private boolean reachable = true;

  /** Results that dominate the current point, and the order in which they were learnt. */
  private final Map<Key, Value> known = new HashMap<>();

  private final List<Key> learnt = new ArrayList<>();

  /** An operation, or without one a condition that has been found false. */
  private static final class Key {
    private final @Nullable Op op;
    private final Type type;
    private final boolean fast;
    private final Value[] operands;
    private final int hash;

    Key(@Nullable Op op, Type type, boolean fast, Value... operands) {
      this.op = op;
      this.type = type;
      this.fast = fast;
      this.operands = operands;
      hash = Arrays.hashCode(operands) + Objects.hashCode(op);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && op == that.op
          && type == that.type
          && fast == that.fast
          && Arrays.equals(operands, that.operands);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** Sets the origin of the nodes that follow. */
  public void at(SourceLine newLine, boolean fastMath) {
    line = newLine;
    fast = fastMath;
  }

  public SourceLine line() {
    return line;
  }

  public boolean reachable() {
    return reachable;
  }

  public void add(Node node) {
    if (!reachable) return;
    region.add(node);
    reachable = !node.endsRegion();
  }

  public void addAll(List<Node> nodes) {
    if (!reachable || nodes.isEmpty()) return;
    region.addAll(nodes);
    reachable = !nodes.getLast().endsRegion();
  }

  /** Builds a region of its own, without adding it anywhere. */
  public List<Node> region(Runnable body) {
    List<Node> outer = region;
    List<Node> inner = new ArrayList<>();
    int knownOutside = learnt.size();
    boolean reachableOutside = reachable;
    region = inner;
    reachable = true;
    body.run();
    region = outer;
    reachable = reachableOutside;
    while (learnt.size() > knownOutside) known.remove(learnt.removeLast());
    return inner;
  }

  /** An operation whose type follows from its operands. */
  public Value apply(Op op, Value... operands) {
    Type type =
        switch (op) {
          case BIT_COUNT, NUMBER_OF_LEADING_ZEROS, NUMBER_OF_TRAILING_ZEROS, FLOAT_TO_FLOAT16 ->
              Type.I32;
          case FLOAT16_TO_FLOAT -> Type.F32;
          case SELECT -> operands[1].type();
          default -> op.kind() == Op.Kind.COMPARISON ? Type.BOOL : operands[0].type();
        };
    return emit(op, type, operands);
  }

  public Value convert(Type type, Value value) {
    return emit(Op.CONVERT, type, value);
  }

  public Value not(Value condition) {
    return apply(Op.NOT, condition);
  }

  /** A condition as Java's {@code boolean}. */
  public Value toInt(Value condition) {
    return apply(Op.SELECT, condition, Constant.of(1), Constant.of(0));
  }

  public Value toCondition(Value javaBoolean) {
    return apply(Op.NE, javaBoolean, Constant.of(0));
  }

  public Value emit(Op op, Type type, Value... operands) {
    Value folded = op.isPure() ? Folding.fold(this, op, type, operands) : null;
    if (folded != null) return folded;
    if (!op.isPure() && op.kind() != Op.Kind.POSITION) return append(op, type, null, operands);
    Key key = new Key(op, type, fast && type.isFloating(), operands.clone());
    Value earlier = known.get(key);
    return earlier != null ? earlier : learn(key, append(op, type, null, operands));
  }

  private Value learn(Key key, Value value) {
    if (reachable()) {
      known.put(key, value);
      learnt.add(key);
    }
    return value;
  }

  public Value access(Op op, Access access, Value... operands) {
    return append(
        op,
        op == Op.STORE || op == Op.CLEAR || op == Op.COPY_START || op.worksOnSums()
            ? Type.VOID
            : access.element().type(),
        access,
        operands);
  }

  private Value append(Op op, Type type, @Nullable Access access, Value[] operands) {
    Instruction instruction = new Instruction(op, type, List.of(operands), access, fast, line);
    add(instruction);
    return instruction;
  }

  /** An instruction exactly as given, which is neither folded nor added to the region. */
  public Instruction verbatim(Op op, Type type, @Nullable Access access, List<Value> operands) {
    return new Instruction(op, type, operands, access, fast, line);
  }

  /** Leaves through {@code exit} if the condition holds. */
  public void exitIf(Value condition, Runnable exit) {
    if (condition instanceof Constant decided) {
      if (decided.bits() != 0) exit.run();
      return;
    }
    Key key = new Key(null, Type.BOOL, false, condition);
    if (known.containsKey(key)) return;
    SourceLine at = line;
    add(new Node.If(condition, region(exit), at));
    learn(key, Constant.FALSE);
  }

  public void jump(Label target, Value... operands) {
    add(new Node.Jump(target, List.of(operands)));
  }

  /** A block without results. The body gets the label that leaves it, and may run off its end. */
  public void block(Consumer<Label> body) {
    Label end = new Label();
    add(
        new Node.Block(
            end,
            region(
                () -> {
                  body.accept(end);
                  jump(end);
                })));
  }

  /** Runs {@code body} for {@code start}, {@code start + step} and so on, below {@code limit}. */
  public void countedLoop(Value start, Value limit, Value step, int unroll, Consumer<Value> body) {
    block(
        end -> {
          Label repeat = new Label();
          Variable index = repeat.addParameter(start.type(), "index");
          add(
              new Node.Loop(
                  repeat,
                  List.of(start),
                  region(
                      () -> {
                        exitIf(not(apply(Op.LT, index, limit)), () -> jump(end));
                        body.accept(index);
                        jump(repeat, apply(Op.ADD, index, step));
                      }),
                  unroll));
        });
  }
}
