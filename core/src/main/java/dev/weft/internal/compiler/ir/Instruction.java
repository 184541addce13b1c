package dev.weft.internal.compiler.ir;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One operation, and the value that it defines. */
public final class Instruction implements Value, Node {
  private final Op op;
  private final Type type;
  private final List<Value> operands;
  private final @Nullable Access access;
  private final boolean fast;
  private final SourceLine line;
  private @Nullable String name;

  Instruction(
      Op op,
      Type type,
      List<Value> operands,
      @Nullable Access access,
      boolean fast,
      SourceLine line) {
    this.op = op;
    this.type = type;
    this.operands = operands;
    this.access = access;
    this.fast = fast;
    this.line = line;
  }

  public Op op() {
    return op;
  }

  @Override
  public Type type() {
    return type;
  }

  @Override
  public List<Value> operands() {
    return operands;
  }

  public Value operand(int index) {
    return operands.get(index);
  }

  /** The value of an operand that the operation requires to be constant. */
  public int constantOperand(int index) {
    return (int) ((Constant) operands.get(index)).bits();
  }

  public boolean accessesMemory() {
    return access != null;
  }

  public Access access() {
    return Objects.requireNonNull(access);
  }

  /** Whether the result may be contracted or approximated. */
  public boolean fast() {
    return fast;
  }

  public SourceLine line() {
    return line;
  }

  /** The Java variable that held it, if known. */
  public @Nullable String name() {
    return name;
  }

  public void suggestName(@Nullable String suggestion) {
    if (name == null) name = suggestion;
  }

  /** Whether it must run even if its value is unused. */
  public boolean hasEffect() {
    return switch (op.kind()) {
      case ARITHMETIC, COMPARISON, FUNCTION, POSITION, MARK -> false;
      case MEMORY -> op != Op.LOAD || access().order() != Order.PLAIN;
      case TILE -> op.headsTileBlock() || op == Op.TILE_STAGE;
      case COLLECTIVE, SIGNAL, PIPELINE -> true;
    };
  }

  /** {@code value} as an instruction, if it is one with this operation. */
  public static @Nullable Instruction match(Value value, Op op) {
    return value instanceof Instruction instruction && instruction.op == op ? instruction : null;
  }
}
