package dev.weft.internal.compiler.ir;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement. A region is a list of them, and never runs off its end: its last node is a jump, a
 * return or a loop.
 */
public sealed interface Node
    permits Instruction, Node.If, Node.Block, Node.Loop, Node.Jump, Node.Fault, Node.Return {

  default List<Value> operands() {
    return List.of();
  }

  /** The region inside this node. */
  default List<Node> body() {
    return List.of();
  }

  /** The values that it defines itself, apart from those of the nodes inside it. */
  default List<? extends Value> definitions() {
    return switch (this) {
      case Instruction instruction -> List.of(instruction);
      case Block block -> block.label().parameters();
      case Loop loop -> loop.label().parameters();
      default -> List.of();
    };
  }

  /** Whether control never reaches the next node. */
  default boolean endsRegion() {
    return this instanceof Jump || this instanceof Return || this instanceof Loop;
  }

  /** Leaves through {@code body} if the condition holds. What follows is the else branch. */
  record If(Value condition, List<Node> body, SourceLine line) implements Node {
    @Override
    public List<Value> operands() {
      return List.of(condition);
    }

    /** Whether it is a check, or says that it is seldom taken. */
    public boolean isRare() {
      return isCheck() || (body.getFirst() instanceof Instruction i && i.op() == Op.RARELY);
    }

    /** Whether the branch does nothing but fault. */
    public boolean isCheck() {
      int fault = body.size() - 2;
      return fault >= 0
          && body.get(fault) instanceof Fault
          && body.subList(0, fault).stream()
              .allMatch(n -> n instanceof Instruction i && i.op().isPure());
    }
  }

  /** A jump to the label goes on after the block. */
  record Block(Label label, List<Node> body) implements Node {
    /** The operation on tiles that this block is the plain form of, if any. */
    public @Nullable Instruction tileOperation() {
      return !body.isEmpty() && body.getFirst() instanceof Instruction i && i.op().headsTileBlock()
          ? i
          : null;
    }
  }

  /**
   * A jump to the label repeats the loop.
   *
   * @param operands the first values of the label's parameters
   * @param unroll the factor that the programmer asked for
   */
  record Loop(Label label, List<Value> operands, List<Node> body, int unroll) implements Node {
    public static final int NO_HINT = 0;
    public static final int FULLY = -1;
  }

  /** Goes to an enclosing label, with values for its parameters. */
  record Jump(Label target, List<Value> operands) implements Node {}

  /** Reports the kernel's message number {@code message} as an exception. A return follows. */
  record Fault(int message, List<Value> operands, SourceLine line) implements Node {
    public static final int MAX_OPERANDS = 6;
  }

  /** Ends the thread. */
  record Return() implements Node {}
}
