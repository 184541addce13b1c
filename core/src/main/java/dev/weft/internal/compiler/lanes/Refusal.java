package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.SourceLine;
import java.util.Locale;

/** Why a kernel stays scalar. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Refusal(String reason) {
    super(reason, null, false, false);
  }

  Refusal(String reason, SourceLine line) {
    this(reason + " (" + line.authored().file() + ":" + line.authored().number() + ")");
  }

  /** For a kernel whose lanes would be slower, mostly for this instruction. */
  public static Refusal laneByLane(Instruction worst) {
    return new Refusal("too much would run lane by lane, such as " + name(worst), worst.line());
  }

  private static String name(Instruction i) {
    return switch (i.op()) {
      case LOAD -> "a load from where neighbouring indices are not neighbours";
      case STORE -> "a store to where neighbouring indices are not neighbours";
      case DIV, REM, DIVIDE_UNSIGNED, REMAINDER_UNSIGNED -> "a division or a remainder";
      case CONVERT -> "a cast between long and floating point";
      default ->
          i.accessesMemory()
              ? "an atomic operation"
              : i.op().methodName() + " in " + i.type().name().toLowerCase(Locale.ROOT);
    };
  }
}
