package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.BasicBlock;
import dev.weft.internal.compiler.bytecode.Code;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Value;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Walks one call's structure, and emits the branches and loops that do not fold. */
final class MethodEvaluator {
  private static final int MAX_UNROLLED = 128;

  private final Evaluation cx;
  private final Builder out;
  private final Frame frame;
  private final Bytecodes bytecodes;
  private final Join exit;
  private final Map<BasicBlock, Join> forward = new HashMap<>();
  private final Map<BasicBlock, Join> backward = new HashMap<>();

  /** The blocks whose last branch was left to run time. */
  private final Set<BasicBlock> undecided = new HashSet<>();

  /** The heads of the loops that it is trying to unroll. */
  private final Set<BasicBlock> unrolling = new HashSet<>();

  MethodEvaluator(Evaluation cx, Frame frame) {
    this.cx = cx;
    this.out = cx.out;
    this.frame = frame;
    bytecodes = new Bytecodes(cx, frame);
    exit = new Join(cx);
  }

  /** Most methods have no branch, and need no regions or joins. */
  static boolean isStraight(Code code) {
    return code.entry.successors.getFirst().steps.getLast().instruction()
        instanceof ReturnInstruction;
  }

  static Sym evaluateStraight(Evaluation cx, Frame frame) {
    BasicBlock only = frame.code.entry.successors.getFirst();
    int birth = cx.births;
    Bytecodes bytecodes = new Bytecodes(cx, frame);
    for (BasicBlock.Step step : only.steps) {
      if (!cx.out.reachable()) break;
      enter(cx, frame, step);
      if (step.instruction() instanceof ReturnInstruction exit) {
        Sym result = exit.opcode() == Opcode.RETURN ? Sym.NULL : bytecodes.popSettled();
        if (cx.births > birth) cx.heap = cx.heap.collect(birth, List.of(result));
        return result;
      }
      bytecodes.evaluate(step);
    }
    return Sym.NULL;
  }

  private static void enter(Evaluation cx, Frame frame, BasicBlock.Step step) {
    cx.countStep();
    frame.step = step;
    frame.moveTo(step.line(), cx.out);
  }

  Sym evaluate() {
    List<Sym> result = exit.close(out.region(() -> subtree(frame.code.entry)));
    return result == null ? Sym.NULL : result.getFirst();
  }

  /** Emits a block and all that it dominates. */
  private void subtree(BasicBlock block) {
    if (block.headsLoop()) followedBy(block.exits, () -> loop(block));
    else iteration(block);
  }

  private void iteration(BasicBlock block) {
    followedBy(block.merges, () -> run(block));
  }

  /** Wraps {@code first} in one block for each follower, and emits the followers between them. */
  private void followedBy(List<BasicBlock> followers, Runnable first) {
    if (followers.isEmpty()) {
      first.run();
      return;
    }
    for (BasicBlock follower : followers) forward.put(follower, new Join(cx));
    List<Node> emitted = out.region(first);
    for (BasicBlock follower : followers) {
      Join join = Objects.requireNonNull(forward.remove(follower));
      List<Node> inner = emitted;
      emitted =
          out.region(
              () -> {
                List<Sym> values = join.close(inner);
                if (values == null) return;
                frame.restore(values);
                subtree(follower);
              });
    }
    out.addAll(emitted);
  }

  private void loop(BasicBlock head) {
    Join.State entry = new Join.State(frame.save(head), cx.heap);
    Runnable rewind = checkpoint();
    int outerHint = frame.unroll;
    if (!head.walksObjects || !unroll(head)) {
      List<Node> rolled = out.region(() -> roll(head, entry, rewind));
      if (cx.partials.areOpen() && Regions.has(rolled, Op.VARIABLE_NUMBER)) {
        // Each round may have variables of its own, which need code of their own.
        rewind.run();
        frame.restore(entry.values());
        cx.heap = entry.heap();
        if (!unroll(head)) roll(head, entry, rewind);
      } else out.addAll(rolled);
    }
    backward.remove(head);
    frame.unroll = outerHint;
  }

  /** Assumes that little changes, and evaluates the body again until the assumption holds. */
  private void roll(BasicBlock head, Join.State entry, Runnable rewind) {
    Join join = new Join(cx);
    backward.put(head, join);
    for (Join.State assumed = join.assume(entry, head.assignedInLoop); assumed != null; ) {
      rewind.run();
      join.rewind(0);
      frame.restore(assumed.values());
      cx.heap = assumed.heap();
      frame.unroll = Node.Loop.NO_HINT;
      List<Node> body = out.region(() -> iteration(head));
      Join.State revised = join.revise(assumed);
      if (revised == null) join.closeLoop(entry, assumed, body, frame.unroll);
      assumed = revised;
    }
  }

  /** Unrolls a loop whose test folds every time, so that each iteration sees its own objects. */
  private boolean unroll(BasicBlock head) {
    undecided.remove(head);
    unrolling.add(head);
    boolean[] ended = {false};
    List<Node> unrolled =
        out.region(
            () -> {
              for (int count = 0;
                  count <= MAX_UNROLLED && !ended[0] && !undecided.contains(head);
                  count++) {
                Join next = new Join(cx);
                backward.put(head, next);
                List<Sym> values = next.close(out.region(() -> iteration(head)));
                if (values == null) ended[0] = true;
                else frame.restore(values);
              }
            });
    unrolling.remove(head);
    if (!ended[0] || undecided.contains(head)) return false;
    out.addAll(unrolled);
    return true;
  }

  /** An action that forgets the jumps out of the code emitted from now on. */
  private Runnable checkpoint() {
    Map<Join, Integer> arrivals = new HashMap<>(Map.of(exit, exit.arrivals()));
    for (Join join : forward.values()) arrivals.put(join, join.arrivals());
    for (Join join : backward.values()) arrivals.put(join, join.arrivals());
    return () -> arrivals.forEach(Join::rewind);
  }

  private void run(BasicBlock block) {
    for (BasicBlock.Step step : block.steps) {
      enter(cx, frame, step);
      Instruction instruction = step.instruction();
      List<SwitchCase> cases = Code.cases(instruction);
      if (instruction instanceof BranchInstruction && block.successors.size() == 2) {
        branch(block, bytecodes.condition(instruction.opcode()));
      } else if (cases != null) {
        select(block, cx.scalar(frame.pop()), cases);
      } else if (instruction instanceof ReturnInstruction) {
        exit.arrive(
            List.of(instruction.opcode() == Opcode.RETURN ? Sym.NULL : bytecodes.popSettled()));
      } else if (!(instruction instanceof BranchInstruction)) {
        bytecodes.evaluate(step);
      }
      if (!out.reachable()) return;
    }
    go(block, block.successors.getLast());
  }

  private void branch(BasicBlock block, Value taken) {
    BasicBlock target = block.successors.getFirst();
    BasicBlock next = block.successors.getLast();
    // Nesting the arm that comes first in the source keeps else-if chains flat.
    boolean nestTarget = isJump(block, target);
    exitIf(nestTarget ? taken : out.not(taken), block, nestTarget ? target : next);
    go(block, nestTarget ? next : target);
  }

  private void select(BasicBlock block, Value key, List<SwitchCase> cases) {
    Map<BasicBlock, List<Integer>> keys = new LinkedHashMap<>();
    for (int i = 0; i < cases.size(); i++)
      keys.computeIfAbsent(block.successors.get(i), _ -> new ArrayList<>())
          .add(cases.get(i).caseValue());
    keys.forEach(
        (target, values) -> {
          Value matches = Constant.FALSE;
          for (int value : values)
            matches = out.apply(Op.OR, matches, out.apply(Op.EQ, key, Constant.of(value)));
          exitIf(matches, block, target);
        });
    go(block, block.successors.getLast());
  }

  private void exitIf(Value condition, BasicBlock from, BasicBlock to) {
    if (!out.reachable()) return;
    if (condition instanceof Constant known) {
      if (known.bits() != 0) go(from, to);
      return;
    }
    undecided.add(from);
    if (unrolling.contains(from)) {
      // The attempt has failed, and its code will be thrown away.
      out.add(new Node.Return());
      return;
    }
    Sym[] locals = frame.locals.clone();
    List<Sym> stack = List.copyOf(frame.stack);
    Heap heap = cx.heap;
    int line = out.line().number();
    out.exitIf(condition, () -> go(from, to));
    frame.restore(Stream.concat(Stream.of(locals), stack.stream()).toList());
    frame.moveTo(line, out);
    cx.heap = heap;
  }

  private static boolean isJump(BasicBlock from, BasicBlock to) {
    return to.labelled || to.order <= from.order;
  }

  private void go(BasicBlock from, BasicBlock to) {
    if (!out.reachable()) return;
    if (isJump(from, to))
      Objects.requireNonNull((to.order <= from.order ? backward : forward).get(to))
          .arrive(frame.save(to));
    else subtree(to);
  }
}
