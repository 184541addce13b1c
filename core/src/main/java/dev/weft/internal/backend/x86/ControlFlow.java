package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.backend.asm.Target;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.lanes.Divergence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lowers the control flow of a vector of threads. A branch that all lanes agree on stays as it is.
 * At any other, the lanes take turns, and those that jump wait at their label for the rest.
 */
final class ControlFlow {
  /** A branch with more nodes is not laid out of the way. */
  private static final int MAX_COLD_NODES = 24;

  /** A label, with the registers that jumps to it assign. */
  private static final class Join {
    final Target place = new Target();
    final List<Register[]> homes = new ArrayList<>();

    /** How many loops lie around the jumps that come to it at most once. */
    int depth;

    /** The lanes that wait there, if any can. */
    @Nullable Register waiting;

    boolean reached;
  }

  private final Context context;
  private final Code code;
  private final Scalars scalars;
  private final Operands operands;
  private final Divergence divergence;
  private final ActiveLanes active;
  private final Instructions instructions;
  private final RangeTests rangeTests;
  private final Map<Label, Join> joins = new HashMap<>();

  /** Where lanes may be waiting, innermost first. The first runs when no lane is active. */
  private final Deque<Target> pending = new ArrayDeque<>();

  ControlFlow(Context context, Variable lane) {
    this.context = context;
    code = context.code;
    scalars = context.scalars;
    operands = context.operands;
    divergence = context.divergence;
    active = context.active;
    instructions = new Instructions(context, lane);
    rangeTests = new RangeTests(context);
  }

  void region(List<Node> region) {
    code.openScope();
    for (Node node : region) {
      switch (node) {
        case Instruction instruction -> instructions.lower(instruction);
        case Node.If branch -> branch(branch);
        case Node.Jump jump -> jump(jump);
        case Node.Block block -> block(block);
        case Node.Loop loop -> loop(loop);
        case Node.Fault fault -> context.mailbox.fault(fault);
        case Node.Return _ -> code.perform(new Insn(Opcode.END, 0));
      }
    }
    code.closeScope();
  }

  private void branch(Node.If branch) {
    Target after = new Target();
    Target taken = new Target();
    Value condition = branch.condition();
    if (divergence.of(condition).isUniform()) {
      boolean full = active.full;
      boolean rare = isShort(branch) && (branch.isRare() || leavesLoop(branch));
      code.jumpIf(operands.condition(condition), taken);
      enter(taken, after, rare);
      region(branch.body());
      if (rare) code.closeCold();
      active.full = full;
    } else {
      List<Condition> none = isShort(branch) ? rangeTests.excluding(condition) : List.of();
      for (Condition holds : none) code.jumpIf(holds.negated(), taken);
      if (!none.isEmpty()) enter(taken, after, true);
      inTurns(branch, after);
      if (!none.isEmpty()) code.closeCold();
    }
    code.mark(after);
  }

  /** Goes on at {@code after}, and begins the code that only a jump to {@code start} reaches. */
  private void enter(Target start, Target after, boolean rare) {
    code.jump(after);
    if (rare) code.openCold(start);
    else code.mark(start);
  }

  private void inTurns(Node.If branch, Target after) {
    Register takers = active.among(rangeTests.bits(branch.condition()));
    boolean rare = isShort(branch) && (branch.isRare() || leavesLoop(branch));
    Target taken = new Target();
    code.jumpIf(Condition.isZero(takers).negated(), taken);
    enter(taken, after, rare);
    code.openScope();
    Register others = scalars.integer(Op.XOR, Type.I32, active.bits(), takers);
    active.set(takers);
    before(new Target(), branch.body());
    resume(others);
    code.closeScope();
    code.jump(after);
    if (rare) code.closeCold();
  }

  private static boolean isShort(Node.If branch) {
    List<Node> body = branch.body();
    if (body.size() > MAX_COLD_NODES && !branch.isRare()) return false;
    for (Node node : body) {
      if (!node.body().isEmpty()) return false;
    }
    return true;
  }

  private boolean leavesLoop(Node.If branch) {
    return branch.body().getLast() instanceof Node.Jump jump
        && join(jump.target()).depth < code.depth();
  }

  private void block(Node.Block block) {
    Label label = block.label();
    Join end = open(label, code.depth());
    boolean full = active.full;
    if (divergence.diverges(label)) {
      Register entered = full ? active.all : code.copy(active.bits());
      Register arrived = gather(end, block.body());
      if (divergence.isBypassed(label)) resume(arrived);
      else active.set(entered);
    } else {
      region(block.body());
      code.mark(end.place);
    }
    active.full = full && !divergence.isBypassed(label);
    for (int i = 0; i < end.homes.size(); i++)
      operands.define(label.parameters().get(i), end.homes.get(i));
  }

  private void loop(Node.Loop loop) {
    Label label = loop.label();
    Join start = open(label, code.depth() + 1);
    assign(start.homes, arguments(label, loop.operands()));
    for (int i = 0; i < start.homes.size(); i++)
      operands.define(label.parameters().get(i), start.homes.get(i));
    code.openLoop(start.place);
    active.full &= !divergence.losesLanes(label);
    if (divergence.diverges(label)) {
      Join next = open(label, code.depth());
      Register arrived = gather(next, loop.body());
      resume(arrived);
      assign(start.homes, next.homes);
      code.jump(start.place);
    } else {
      region(loop.body());
    }
    code.closeLoop();
  }

  private Join open(Label label, int depth) {
    Join join = new Join();
    join.depth = depth;
    for (Variable parameter : label.parameters())
      join.homes.add(operands.newHome(parameter, depth));
    joins.put(label, join);
    return join;
  }

  private Join join(Label label) {
    return Objects.requireNonNull(joins.get(label));
  }

  /** Writes the body of a label that lanes wait at, and gives those that came. */
  private Register gather(Join at, List<Node> body) {
    Register arrived = code.mutable(Register.Bank.GENERAL, Integer.BYTES);
    code.move(arrived, scalars.constant(0));
    at.waiting = arrived;
    for (Register[] home : at.homes) {
      for (Register part : home) code.undefine(part);
    }
    before(at.place, body);
    return arrived;
  }

  /** Writes a region whose lanes all end up waiting, and then {@code place}. */
  private void before(Target place, List<Node> region) {
    pending.push(place);
    region(region);
    pending.pop();
    code.mark(place);
  }

  private void resume(Register lanes) {
    code.jumpIf(Condition.isZero(lanes), pending.getFirst());
    active.set(lanes);
  }

  private void jump(Node.Jump jump) {
    Label label = jump.target();
    Join at = join(label);
    List<Register[]> given = arguments(label, jump.operands());
    Register waiting = at.waiting;
    if (waiting == null) {
      assign(at.homes, given);
      code.jump(at.place);
      return;
    }
    boolean isFirst = !at.reached && at.depth == code.depth();
    at.reached = true;
    for (int i = 0; i < given.size(); i++) {
      Variable parameter = label.parameters().get(i);
      if (!isFirst && divergence.isBlended(label, parameter))
        given.set(
            i,
            context.masks.select(active.mask(), parameter.type(), given.get(i), at.homes.get(i)));
    }
    assign(at.homes, given);
    code.move(waiting, scalars.integer(Op.OR, Type.I32, waiting, active.bits()));
    code.jump(pending.getFirst());
  }

  private List<Register[]> arguments(Label label, List<Value> values) {
    List<Register[]> given = new ArrayList<>();
    for (int i = 0; i < values.size(); i++)
      given.add(operands.like(label.parameters().get(i), values.get(i)));
    return given;
  }

  /** A source that an earlier move overwrites is copied first. */
  private void assign(List<Register[]> homes, List<Register[]> values) {
    Set<Register> overwritten = new HashSet<>();
    List<Register> sources = new ArrayList<>();
    for (int i = 0; i < homes.size(); i++) {
      for (int part = 0; part < homes.get(i).length; part++) {
        Register source = values.get(i)[part];
        sources.add(overwritten.contains(source) ? code.copy(source) : source);
        overwritten.add(homes.get(i)[part]);
      }
    }
    Iterator<Register> source = sources.iterator();
    for (Register[] home : homes) {
      for (Register part : home) code.move(part, source.next());
    }
  }
}
