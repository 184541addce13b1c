package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Arithmetic;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Shows that integers are multiples of a power of two, if need be by a condition on the launch. */
public final class Multiples {
  private final Map<Value, List<Value>> incoming = new HashMap<>();

  /** That a value which depends only on the launch's words is a multiple of this. */
  public record Condition(Value value, int factor) {
    public boolean holds(long[] words) {
      return evaluate(value, words) % factor == 0;
    }
  }

  Multiples(Kernel kernel) {
    Regions.forEach(
        kernel.body(),
        node -> {
          Label label =
              node instanceof Node.Jump jump
                  ? jump.target()
                  : node instanceof Node.Loop loop ? loop.label() : null;
          for (int i = 0; label != null && i < node.operands().size(); i++)
            incoming
                .computeIfAbsent(label.parameters().get(i), _ -> new ArrayList<>())
                .add(node.operands().get(i));
        });
  }

  /** Whether the host can compute it, with no check that could fail first. */
  static boolean isInvariant(Value value) {
    return value.isLaunchInvariant()
        || (value instanceof Instruction i
            && i.op().isPure()
            && (!i.op().divides() || (i.operand(1) instanceof Constant by && by.bits() != 0))
            && i.operands().stream().allMatch(Multiples::isInvariant));
  }

  /** The word of an invariant value. */
  public static long evaluate(Value value, long[] words) {
    return switch (value) {
      case Constant constant -> constant.bits();
      case Value.Argument argument ->
          argument.type().isWide() ? words[argument.index()] : (int) words[argument.index()];
      case Instruction i -> {
        long[] operands = new long[3];
        for (int k = 0; k < i.operands().size(); k++) operands[k] = evaluate(i.operand(k), words);
        yield Arithmetic.apply(
            i.op(), i.operand(0).type(), i.type(), operands[0], operands[1], operands[2]);
      }
      case Variable _ -> throw new IllegalArgumentException("A variable is not invariant");
    };
  }

  /** Gives whether it is shown, and adds the conditions that this takes. */
  boolean show(Value value, int factor, List<Condition> conditions) {
    return show(value, factor, conditions, new HashSet<>());
  }

  private boolean show(
      Value value, int factor, List<Condition> conditions, Set<Condition> assumed) {
    if (factor == 1) return true;
    if (value instanceof Constant constant) return constant.bits() % factor == 0;
    if (isInvariant(value)) return conditions.add(new Condition(value, factor));
    // By induction over a loop's rounds.
    if (!assumed.add(new Condition(value, factor))) return true;
    if (!(value instanceof Instruction i))
      return all(incoming.getOrDefault(value, List.of()), factor, conditions, assumed);
    return switch (i.op()) {
      case ADD, SUB, NEG, MIN, MAX -> all(i.operands(), factor, conditions, assumed);
      case SELECT -> all(i.operands().subList(1, 3), factor, conditions, assumed);
      case CONVERT ->
          !i.operand(0).type().isFloating() && show(i.operand(0), factor, conditions, assumed);
      case SHL ->
          show(
              i.operand(0),
              i.operand(1) instanceof Constant by
                  ? Math.max(1, factor >> (by.bits() & 31))
                  : factor,
              conditions,
              assumed);
      case MUL, AND -> product(i, factor, conditions, assumed);
      default -> false;
    };
  }

  private boolean product(
      Instruction i, int factor, List<Condition> conditions, Set<Condition> assumed) {
    for (int side = 0; side < 2; side++) {
      if (i.operand(side) instanceof Constant known) {
        int rest = Math.max(1, factor >> Math.min(31, Long.numberOfTrailingZeros(known.bits())));
        return show(
            i.operand(1 - side),
            i.op() == Op.MUL || rest == 1 ? rest : factor,
            conditions,
            assumed);
      }
    }
    // An invariant side is most likely a stride, and a launch's condition on it most often holds.
    for (Value side : isInvariant(i.operand(1)) ? i.operands().reversed() : i.operands()) {
      List<Condition> needed = new ArrayList<>();
      if (show(side, factor, needed, new HashSet<>(assumed))) {
        conditions.addAll(needed);
        return true;
      }
    }
    return false;
  }

  private boolean all(
      List<Value> values, int factor, List<Condition> conditions, Set<Condition> assumed) {
    return values.stream().allMatch(value -> show(value, factor, conditions, assumed));
  }
}
