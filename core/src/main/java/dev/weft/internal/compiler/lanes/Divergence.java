package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds how each value differs between the lanes, and the labels that lanes reach at different
 * times. It starts from nothing differing, and repeats until that is corrected.
 */
public final class Divergence {
  /** What the code that is made of the result takes care of by itself. */
  public interface Rules {
    /** Whether lanes never part at this branch, as all of them start again if one takes it. */
    default boolean restarts(Node.If branch) {
      return false;
    }

    /** Whether no lane's number can make this value overflow when it is added. */
    default boolean startsGroup(Value value) {
      return true;
    }

    /** Whether comparisons look out for a {@code long} whose {@code int} may have overflowed. */
    default boolean comparesInexact() {
      return false;
    }
  }

  private final Variable lane;
  private final Rules rules;
  private final Map<Value, Spread> spreads = new HashMap<>();
  private final Set<Label> divergent = new HashSet<>();
  private final Set<Label> bypassed = new HashSet<>();
  private final Set<Label> leftApart = new HashSet<>();

  /** Parameters that jumps give different values, or values from different rounds of a loop. */
  private final Set<Variable> blended = new HashSet<>();

  private final Map<Variable, Value> sources = new HashMap<>();
  private final Map<Object, Integer> loopDepths = new HashMap<>();
  private final Set<Value> countingUp = new HashSet<>();
  private final Set<Value> compared = new HashSet<>();

  /** The enclosing labels, and branches on conditions that differ, innermost first. */
  private final Deque<Object> enclosing = new ArrayDeque<>();

  private boolean changed = true;

  /** For a single lane, where nothing differs. */
  public Divergence() {
    this(List.of(), new Variable(Type.I32, "lane"), new Rules() {});
  }

  public Divergence(List<Node> body, Variable lane, Rules rules) {
    this.rules = rules;
    this.lane = lane;
    spreads.put(lane, Spread.strided(1, true));
    Regions.forEach(
        body,
        node -> {
          if (node instanceof Instruction i
              && i.op().kind() == Op.Kind.COMPARISON
              && !rules.comparesInexact()) compared.addAll(i.operands());
        });
    while (changed) {
      changed = false;
      walk(body, 0);
    }
  }

  public Spread of(Value value) {
    return spreads.getOrDefault(value, Spread.UNIFORM);
  }

  /** Whether lanes wait at the label for others. */
  public boolean diverges(Label label) {
    return divergent.contains(label);
  }

  /** Whether some lanes that enter the label's block can leave it by a jump further out. */
  public boolean isBypassed(Label label) {
    return bypassed.contains(label);
  }

  /** Whether a later round of the loop can have fewer lanes than the first. */
  public boolean losesLanes(Label loop) {
    return leftApart.contains(loop);
  }

  /** Whether a jump must leave alone what lanes that came earlier gave this parameter. */
  public boolean isBlended(Label label, Variable parameter) {
    return diverges(label) && blended.contains(parameter);
  }

  /** Whether some jump gives the parameter a value that counts up through the lanes. */
  boolean mayCountUp(Value parameter) {
    return countingUp.contains(parameter);
  }

  /** Whether a value is its first lane's plus a multiple of the lane's number, bit for bit. */
  public boolean followsStride(Value value) {
    Spread spread = of(value);
    return spread.isStrided() && (value.type() == Type.I32 || spread.exact());
  }

  /** Whether neighbouring lanes touch neighbouring elements. */
  public boolean isContiguous(Instruction access) {
    Spread offset = of(access.operand(0));
    Spread index = of(access.operand(1));
    int bytes = access.access().element().bytes();
    return !offset.isVarying()
        && !index.isVarying()
        && offset.stride() + index.stride() * bytes == bytes;
  }

  private void walk(List<Node> region, int depth) {
    for (Node node : region) {
      switch (node) {
        case Instruction instruction -> {
          loopDepths.put(instruction, depth);
          widen(instruction, spread(instruction));
        }
        case Node.If check when rules.restarts(check) -> {}
        case Node.If branch when of(branch.condition()).isUniform() -> walk(branch.body(), depth);
        case Node.If branch -> inside(branch, branch.body(), depth);
        case Node.Block block -> labelled(block.label(), block.body(), depth);
        case Node.Loop loop -> {
          for (int i = 0; i < loop.operands().size(); i++)
            flow(loop.label().parameters().get(i), of(loop.operands().get(i)));
          labelled(loop.label(), loop.body(), depth + 1);
        }
        case Node.Jump jump -> jump(jump);
        case Node.Fault _, Node.Return _ -> {}
      }
    }
  }

  private void labelled(Label label, List<Node> body, int depth) {
    loopDepths.put(label, depth);
    label.parameters().forEach(parameter -> loopDepths.put(parameter, depth));
    inside(label, body, depth);
  }

  private void inside(Object construct, List<Node> body, int depth) {
    enclosing.push(construct);
    walk(body, depth);
    enclosing.pop();
  }

  private void jump(Node.Jump jump) {
    Label target = jump.target();
    boolean apart = false;
    for (Object construct : enclosing) {
      if (construct == target) break;
      apart |= !(construct instanceof Label passed) || diverges(passed);
      if (construct instanceof Label passed) {
        bypassed.add(passed);
        if (apart) leftApart.add(passed);
      }
    }
    if (apart) changed |= divergent.add(target);
    for (int i = 0; i < jump.operands().size(); i++) {
      Variable parameter = target.parameters().get(i);
      Value value = jump.operands().get(i);
      if (!sources.computeIfAbsent(parameter, _ -> value).equals(value)
          || loopDepths.getOrDefault(value, 0) > loopDepths.getOrDefault(target, 0))
        changed |= blended.add(parameter);
      if (of(value).stride() == 1 || mayCountUp(value)) changed |= countingUp.add(parameter);
      flow(parameter, isBlended(target, parameter) ? Spread.VARYING : of(value));
    }
  }

  private void flow(Variable parameter, Spread incoming) {
    widen(parameter, parameter.type() == Type.I64 && !incoming.exact() ? Spread.VARYING : incoming);
  }

  private void widen(Value value, Spread found) {
    Spread before = spreads.get(value);
    Spread after = before == null ? found : before.or(found);
    spreads.put(value, after);
    changed |=
        before == null || after.stride() != before.stride() || after.exact() != before.exact();
  }

  private Spread spread(Instruction i) {
    if (i.accessesMemory() && (i.access().order() != Order.PLAIN || isOwnMemory(i)))
      return Spread.VARYING;
    // Schedules leave only lane operations that span the whole vector.
    if (i.op() == Op.BALLOT || (i.op() == Op.SHUFFLE && of(i.operand(2)).isUniform()))
      return Spread.UNIFORM;
    boolean uniform = true;
    for (Value operand : i.operands()) {
      if (of(operand).isVarying()) return Spread.VARYING;
      uniform &= of(operand).isUniform();
    }
    if (uniform) return Spread.UNIFORM;
    if (i.type() != Type.I32 && i.type() != Type.I64) return Spread.VARYING;
    Spread found = linear(i);
    // An address may assume that no int overflowed, but the check that guards it may not.
    return i.type() == Type.I64 && !found.exact() && compared.contains(i) ? Spread.VARYING : found;
  }

  private static boolean isOwnMemory(Instruction access) {
    return access.access().buffer().space() == Buffer.Space.LOCAL;
  }

  private Spread linear(Instruction i) {
    Value first = i.operand(0);
    Value last = i.operands().getLast();
    long a = of(first).stride();
    long b = of(last).stride();
    boolean exact = i.type() == Type.I64 && of(first).exact() && of(last).exact();
    return switch (i.op()) {
      // The schedule adds the lane to the first index of a whole group.
      case ADD -> Spread.strided(a + b, exact || (last == lane && rules.startsGroup(first)));
      case SUB -> Spread.strided(a - b, exact);
      case NEG -> Spread.strided(-a, exact);
      case CONVERT -> Spread.strided(a, exact);
      case MUL -> Spread.strided(a * smallConstant(last) + b * smallConstant(first), exact);
      case SHL ->
          last instanceof Constant by && 0 < by.bits() && by.bits() < 20
              ? Spread.strided(a << by.bits(), exact)
              : Spread.VARYING;
      default -> Spread.VARYING;
    };
  }

  /** Zero for any other value, which makes no stride. */
  private static long smallConstant(Value value) {
    return value instanceof Constant known && known.bits() == (int) known.bits() ? known.bits() : 0;
  }
}
