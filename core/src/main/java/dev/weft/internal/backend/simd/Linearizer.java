package dev.weft.internal.backend.simd;

import dev.weft.internal.backend.simd.Operand.Register;
import dev.weft.internal.backend.simd.Operand.Scalar;
import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Constant;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns control flow into that of a group of lanes. Branches that all lanes agree on stay as they
 * are. At any other, the lanes take turns, and those that jump wait at their label for the rest.
 *
 * <p>Sets of lanes are bits in an {@code int}. So HotSpot sees ordinary branches, and where no lane
 * ever leaves, as at a bounds check, it drops the masking along with the branch.
 */
final class Linearizer {
  private static final Constant NONE = Constant.of(0);

  /**
   * The lanes that wait at a label, and what they brought for its parameters. Vectors wait in
   * memory, since HotSpot allocates one that only some paths of a loop assign.
   */
  private record Waiting(
      Label place,
      Variable lanes,
      Map<Variable, Variable> scalars,
      Map<Variable, Access> vectors) {}

  private final Listing out;
  private final Vectors vectors;
  private final Divergence divergence;
  private final EarlyChecks early;
  private final LaneValues values;
  private final int lanes;
  private final Variable active;
  private final Map<Label, Waiting> waiting = new HashMap<>();

  /** Where lanes may be waiting, innermost first. The first runs when no lane is active. */
  private final Deque<Label> pending = new ArrayDeque<>();

  Linearizer(
      Listing out,
      Vectors vectors,
      Divergence divergence,
      Placement placement,
      EarlyChecks early,
      int lanes) {
    this.early = early;
    this.out = out;
    this.vectors = vectors;
    this.divergence = divergence;
    this.lanes = lanes;
    values = new LaneValues(out, vectors, divergence, placement, lanes);
    active = values.active;
  }

  void write(List<Node> body, Variable lane) {
    out.assign(lane, Constant.of(0));
    out.assign(active, values.all);
    region(body);
  }

  private void region(List<Node> region) {
    for (Node node : region) out.together(() -> statement(node));
  }

  private void statement(Node node) {
    switch (node) {
      case Instruction instruction -> values.define(instruction);
      case Node.If check when early.restarts(check) -> redoIfAnyFails(check);
      case Node.If branch when divergence.of(branch.condition()).isUniform() -> shared(branch);
      case Node.If branch -> inTurns(branch);
      case Node.Block block -> block(block);
      case Node.Loop loop -> loop(loop);
      case Node.Jump jump when divergence.diverges(jump.target()) -> waitAt(jump);
      case Node.Jump jump -> {
        assign(jump.target(), jump.operands());
        out.jump(jump.target());
      }
      case Node.Fault fault ->
          values.forEachLane(
              fault.operands(), lane -> out.add(new Step.Fault(fault.message(), lane.values())));
      case Node.Return _ -> out.add(new Step.Leave(Step.Leave.ENDED));
    }
  }

  private void shared(Node.If branch) {
    boolean full = values.full;
    Label after = new Label();
    out.jumpIfZero(branch.condition(), after);
    if (branch.isCheck()) out.rarely(() -> region(branch.body()));
    else region(branch.body());
    out.mark(after);
    values.full = full;
  }

  private void redoIfAnyFails(Node.If check) {
    Label passed = new Label();
    if (divergence.of(check.condition()).isUniform()) {
      out.jumpIfZero(check.condition(), passed);
    } else {
      Instruction inRange = stridedRangeTest(check.condition());
      if (inRange != null) jumpIfAllInRange(inRange, passed);
      if (inRange == null || !values.full)
        out.jumpIfZero(out.compute(Op.AND, Type.I32, takers(check, inRange), active), passed);
    }
    List<Node> body = check.body();
    out.add(new Step.Redo(body.get(body.size() - 2).operands().getFirst()));
    out.assign(active, values.all);
    out.jump(((Node.Jump) body.getLast()).target());
    out.mark(passed);
  }

  private void inTurns(Node.If branch) {
    Label after = new Label();
    Instruction inRange = branch.isCheck() ? stridedRangeTest(branch.condition()) : null;
    if (inRange != null) jumpIfAllInRange(inRange, after);
    Value takers = takers(branch, inRange);
    if (branch.isCheck()) out.rarely(() -> takeBranch(branch, takers, after));
    else takeBranch(branch, takers, after);
    out.mark(after);
  }

  private Value takers(Node.If branch, @Nullable Instruction inRange) {
    if (inRange == null) return values.bits(branch.condition());
    Value first = inRange.operand(0);
    Value stride = new Constant(first.type(), divergence.of(first).stride());
    Variable outside = new Variable(Type.I32, null);
    out.rarely(
        () ->
            vectors.help(
                outside, "outside", first, stride, inRange.operand(1), Constant.of(lanes)));
    return outside;
  }

  private void takeBranch(Node.If branch, Value holds, Label after) {
    Value taken = out.compute(Op.AND, Type.I32, holds, active);
    out.jumpIfZero(taken, after);
    Value others = out.compute(Op.XOR, Type.I32, active, taken);
    out.assign(active, taken);
    values.full = false;
    before(new Label(), branch.body());
    resume(others);
  }

  /** The test of a bounds check on a strided index, which the first and last lane can decide. */
  private @Nullable Instruction stridedRangeTest(Value failure) {
    Instruction not = Instruction.match(failure, Op.NOT);
    Instruction test = not == null ? null : Instruction.match(not.operand(0), Op.LT_UNSIGNED);
    return test != null
            && divergence.followsStride(test.operand(0))
            && divergence.of(test.operand(1)).isUniform()
        ? test
        : null;
  }

  private void jumpIfAllInRange(Instruction test, Label target) {
    Value first = test.operand(0);
    long span = divergence.of(first).stride() * (lanes - 1);
    Value last = out.compute(Op.ADD, first.type(), first, new Constant(first.type(), span));
    Value low = span > 0 ? first : last;
    Value high = span > 0 ? last : first;
    Label doubtful = new Label();
    out.jumpIf(out.compute(Op.LT_UNSIGNED, Type.BOOL, high, low), doubtful);
    out.jumpIf(out.compute(Op.LT_UNSIGNED, Type.BOOL, high, test.operand(1)), target);
    out.mark(doubtful);
  }

  private void block(Node.Block block) {
    Label label = block.label();
    boolean full = values.full;
    if (divergence.diverges(label)) {
      Value entered = full ? values.all : out.copy(active);
      Waiting end = gather(label, block.body());
      if (divergence.isBypassed(label)) resume(end.lanes);
      else out.assign(active, entered);
      takeArguments(end);
    } else {
      region(block.body());
    }
    out.mark(label);
    values.full = full && !divergence.isBypassed(label);
  }

  private void loop(Node.Loop loop) {
    Label label = loop.label();
    assign(label, loop.operands());
    out.mark(label);
    values.full &= !divergence.losesLanes(label);
    if (divergence.diverges(label)) {
      Waiting next = gather(label, loop.body());
      resume(next.lanes);
      takeArguments(next);
      out.jump(label);
    } else {
      region(loop.body());
    }
  }

  /** Writes the body of a label that lanes wait at. */
  private Waiting gather(Label label, List<Node> body) {
    Waiting at =
        new Waiting(new Label(), out.copy(NONE), new LinkedHashMap<>(), new LinkedHashMap<>());
    for (Variable parameter : label.parameters()) {
      if (values.home(parameter) instanceof Scalar(Value home))
        at.scalars.put(parameter, out.copy(Constant.zero(home.type())));
      else at.vectors.put(parameter, Listing.newSlot(parameter.type()));
    }
    waiting.put(label, at);
    before(at.place, body);
    return at;
  }

  private void takeArguments(Waiting at) {
    at.scalars.forEach((to, from) -> out.add(new Step.Move(values.home(to), new Scalar(from))));
    at.vectors.forEach((to, from) -> out.add(new Step.Move(values.home(to), vectors.load(from))));
  }

  /** Writes a region whose lanes all end up waiting, and then {@code place}. */
  private void before(Label place, List<Node> region) {
    pending.push(place);
    region(region);
    pending.pop();
    out.mark(place);
  }

  private void resume(Value waited) {
    out.assign(active, waited);
    values.full = false;
    out.jumpIfZero(active, pending.getFirst());
  }

  private void waitAt(Node.Jump jump) {
    Waiting at = Objects.requireNonNull(waiting.get(jump.target()));
    Register mask = null;
    for (int i = 0; i < jump.operands().size(); i++) {
      Variable parameter = jump.target().parameters().get(i);
      Operand given = values.argument(parameter, jump.operands().get(i));
      boolean blended = divergence.isBlended(jump.target(), parameter);
      if (given instanceof Scalar(Value value)) {
        Variable earlier = Objects.requireNonNull(at.scalars.get(parameter));
        out.assign(earlier, blended ? values.mix(active, value, earlier) : value);
      } else {
        Access slot = Objects.requireNonNull(at.vectors.get(parameter));
        Register vector = (Register) given;
        if (blended) {
          if (mask == null) mask = vectors.mask(active);
          vector = vectors.select(mask, vector, vectors.load(slot));
        }
        vectors.store(slot, vector);
      }
    }
    out.assign(at.lanes, out.compute(Op.OR, Type.I32, at.lanes, active));
    out.jump(pending.getFirst());
  }

  /** Goes through copies, since one operand may be a parameter that another replaces. */
  private void assign(Label label, List<Value> operands) {
    List<Operand> copies = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      Variable parameter = label.parameters().get(i);
      copies.add(values.newHome(parameter));
      out.add(new Step.Move(copies.getLast(), values.argument(parameter, operands.get(i))));
    }
    for (int i = 0; i < operands.size(); i++)
      out.add(new Step.Move(values.home(label.parameters().get(i)), copies.get(i)));
  }
}
