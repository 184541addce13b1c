package dev.weft.internal.compiler.autodiff;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import dev.weft.internal.lang.Partials;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Numbers the variables of a function. Keys that are computed alike name the same variable. */
final class VariableNumbers extends Rewriter {
  private final List<Node> region;
  private final Value level;
  private final Set<Buffer> written;
  private final Set<Value> inLoops = new HashSet<>();

  /** For each way to compute a value, and for each value, the first one that is computed so. */
  private final Map<List<Object>, Value> ways = new HashMap<>();

  private final Map<Value, Value> firsts = new HashMap<>();
  private final Map<Value, Integer> numbers = new HashMap<>();

  VariableNumbers(List<Node> region, int level) {
    super(new Builder());
    this.region = region;
    this.level = Constant.of(level);
    written = Effects.of(region).written();
    Regions.forEach(
        region,
        node -> {
          if (node instanceof Node.Loop)
            Regions.forEach(List.of(node), inner -> inLoops.addAll(inner.definitions()));
        });
  }

  List<Node> rewrite() {
    return out.region(() -> copy(region));
  }

  int count() {
    return numbers.size();
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    if (old.op() != Op.VARIABLE_NUMBER || !operands[1].equals(level))
      return super.instruction(old, operands);
    int number = numbers.computeIfAbsent(firstLike(old.operand(0), old), _ -> numbers.size());
    if (number >= Partials.MAX_VARIABLES)
      throw new CompileError(
          old.line(),
          "A function that is differentiated here has more than "
              + Partials.MAX_VARIABLES
              + " variables",
          "Split it into a sum of terms");
    return Constant.of(number);
  }

  private Value firstLike(Value value, Instruction use) {
    Value known = firsts.get(value);
    if (known != null) return known;
    Value first = value;
    if (value instanceof Instruction i && dependsOnOperandsAlone(i)) {
      List<Object> way = new ArrayList<>(List.of(i.op(), i.type()));
      if (i.accessesMemory()) way.add(i.access());
      for (Value operand : i.operands()) way.add(firstLike(operand, use));
      first = ways.computeIfAbsent(way, _ -> value);
    } else if (inLoops.contains(value)) {
      throw new CompileError(
          use.line(),
          "A loop reads another variable in each round, and its length is not a small constant",
          "Make each round a term of its own, or give the loop a literal bound");
    }
    firsts.put(value, first);
    return first;
  }

  private boolean dependsOnOperandsAlone(Instruction i) {
    return i.op().isPure()
        || (i.op() == Op.LOAD && !i.hasEffect() && !written.contains(i.access().buffer()));
  }
}
